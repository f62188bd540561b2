import type { TrafficSink } from "../../input/traffic-sink.ts";

export interface RowCounts {
  rows: number;
  /** Flows ended early, or activity left out of windows, because a table was full. */
  evicted: number;
  /** Packets in no row, because the profile's original loses them too. */
  droppedPackets: number;
}

/** Turns traffic into the rows of one profile, and writes them. */
export interface RowSource extends TrafficSink {
  /** Sends rows on. Unless `promptly`, it may hold some back to send more at a time. */
  flush(promptly: boolean): Promise<void> | undefined;
  finish(): Promise<RowCounts>;
}
