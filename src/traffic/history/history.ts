import { SECOND } from "../../core/time.ts";
import type { Observation } from "../observation.ts";
import { tableSizes } from "../table-sizes.ts";
import type { HistoryTable } from "./history-table.ts";
import { LoadHistory } from "./load-history.ts";
import { ProbeHistory } from "./probe-history.ts";
import { UseHistory } from "./use-history.ts";
import { WebHistory } from "./web-history.ts";

/** Rotated logs and captures overlap a little. */
const OVERLAP = 60 * SECOND;

/** An earlier run's history. `load` fills the tables. */
export interface EarlierHistory {
  readonly time: number;
  /** This run reads again what that one read. */
  readonly rereads: boolean;
  load(): void;
}

/** A small record of each source and each service, over ten minutes, an hour and a day, on the traffic's clock. */
export class History {
  readonly use: UseHistory;
  readonly probes: ProbeHistory;
  readonly loads: LoadHistory;
  readonly web: WebHistory;
  readonly tables: Record<string, HistoryTable>;
  /** Of the latest observation. */
  time = 0;
  private earlier?: EarlierHistory;
  /** All up to this time is in the tables already. */
  private knownUntil = Number.NEGATIVE_INFINITY;

  constructor(readonly sizes = tableSizes()) {
    this.use = new UseHistory(sizes.useHistory);
    this.probes = new ProbeHistory(sizes.probeHistory);
    this.loads = new LoadHistory(sizes.loadHistory);
    this.web = new WebHistory(sizes.webHistory);
    this.tables = { use: this.use, probes: this.probes, loads: this.loads, web: this.web };
  }

  get evicted(): number {
    return Object.values(this.tables).reduce((sum, { evicted }) => sum + evicted, 0);
  }

  /** Takes a detector's own table, which is then stored and counted with the rest. */
  keep<Table extends HistoryTable>(name: string, table: Table): Table {
    this.tables[name] = table;
    return table;
  }

  /** It is taken up if the traffic goes on from it. Traffic from before its time must not be judged by its own future. */
  continueFrom(earlier: EarlierHistory): void {
    this.earlier = earlier;
  }

  /** False for a conversation or a message that an earlier run has counted, and judged. */
  observe(observation: Observation): boolean {
    if (observation.type === "flow") return true;
    const time = observation.type === "conversation" ? observation.end : observation.time;
    if (this.earlier) this.begin(this.earlier, time);
    if (time <= this.knownUntil) return observation.type === "windows";
    this.time = time;
    if (observation.type === "conversation") {
      this.probes.addConversation(observation);
      this.use.addConversation(observation);
    } else if (observation.type === "login") this.use.addLogin(observation);
    else if (observation.type === "http") {
      this.use.addRequest(observation);
      this.web.addRequest(observation);
    } else if (observation.type === "windows") this.loads.addWindows(observation.windows);
    return true;
  }

  private begin(earlier: EarlierHistory, time: number): void {
    this.earlier = undefined;
    if (!earlier.rereads && time < earlier.time - OVERLAP) return;
    earlier.load();
    if (earlier.rereads) this.knownUntil = earlier.time;
  }
}
