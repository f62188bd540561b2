import type { MessageType } from "./messages/message.ts";

/** What an input can hold. */
export type Content = "packets" | "flows" | MessageType;
