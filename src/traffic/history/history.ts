import { SECOND } from "../../core/time.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import type { Observation } from "../observation.ts";
import type { HistoryTable } from "./history-table.ts";
import { LoadHistory } from "./load-history.ts";
import { ProbeHistory } from "./probe-history.ts";
import { UseHistory } from "./use-history.ts";

const RECORDS = { use: 1 << 17, probes: 1 << 16, loads: 1 << 15 };
/** Rotated logs and captures overlap a little. */
const OVERLAP = 60 * SECOND;

/** An earlier run's history. `load` fills the tables. */
export interface EarlierHistory {
  readonly time: number;
  /** This run reads again what that one read. */
  readonly rereads: boolean;
  load(): void;
}

/** A server sends no data before a handshake is complete, so in a flow record that is as good as proof. */
export function isSure({ proved, fromRecords, established, replyBytes }: EndedConversation): boolean {
  return proved || (fromRecords && established && replyBytes > 0);
}

/** A small record of each source and each service, over ten minutes, an hour and a day, on the traffic's clock. */
export class History {
  readonly needs = ["windows", "conversation", "login"] as const;
  readonly use = new UseHistory(RECORDS.use);
  readonly probes = new ProbeHistory(RECORDS.probes);
  readonly loads = new LoadHistory(RECORDS.loads);
  readonly tables: Readonly<Record<string, HistoryTable>> = { use: this.use, probes: this.probes, loads: this.loads };
  /** Of the latest observation. */
  time = 0;
  private earlier?: EarlierHistory;
  /** All up to this time is in the tables already. */
  private knownUntil = Number.NEGATIVE_INFINITY;

  get evicted(): number {
    return this.use.evicted + this.probes.evicted + this.loads.evicted;
  }

  /** It is taken up if the traffic goes on from it. Traffic from before its time must not be judged by its own future. */
  continueFrom(earlier: EarlierHistory): void {
    this.earlier = earlier;
  }

  /** False for a conversation or a login that an earlier run has counted, and judged. */
  observe(observation: Observation): boolean {
    if (observation.type === "flow") return true;
    const time = observation.type === "conversation" ? observation.end : observation.time;
    if (this.earlier) this.begin(this.earlier, time);
    if (time <= this.knownUntil) return observation.type !== "conversation" && observation.type !== "login";
    this.time = time;
    if (observation.type === "conversation") {
      this.probes.addConversation(observation);
      if (isSure(observation)) this.use.addConversation(observation);
    } else if (observation.type === "login") this.use.addLogin(observation);
    else if (observation.type === "windows") for (const window of observation.windows) this.loads.addWindow(window);
    return true;
  }

  private begin(earlier: EarlierHistory, time: number): void {
    this.earlier = undefined;
    if (!earlier.rereads && time < earlier.time - OVERLAP) return;
    earlier.load();
    if (earlier.rereads) this.knownUntil = earlier.time;
  }
}
