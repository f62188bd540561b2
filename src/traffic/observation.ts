import type { Message } from "../input/messages/message.ts";
import type { EndedConversation } from "./conversations/ended-conversation.ts";
import type { FlowRecords } from "./meter/record.ts";
import type { WindowSummary } from "./windows/window-summary.ts";

/** The host windows that closed together. */
export interface ClosedWindows {
  readonly type: "windows";
  readonly time: number;
  readonly windows: readonly WindowSummary[];
}

/** A flow as one of the flow profiles meters it. Its record starts at `at`. */
export interface MeteredFlow {
  readonly type: "flow";
  readonly records: FlowRecords;
  readonly at: number;
}

/** What traffic comes to: never a packet. Only messages may be kept, since the others are reused. */
export type Observation = ClosedWindows | MeteredFlow | EndedConversation | Message;
export type ObservationType = Observation["type"];
