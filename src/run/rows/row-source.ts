import type { Packet } from "../../input/packets/packet.ts";
import type { RecordSink, RecordSinkOptions } from "../../traffic/records/record-sink.ts";

export interface RowCounts {
  rows: number;
  /** Flows ended early, or activity left out of windows, because a table was full. */
  evicted: number;
  /** Packets in no row, because the profile's original loses them too. */
  droppedPackets: number;
}

/** Turns packets into the rows of one profile, and writes them. */
export interface RowSource {
  addPacket(packet: Packet): void;
  /** Takes flow records in place of packets. Finish the sink first. */
  openRecords(options: RecordSinkOptions): RecordSink;
  advanceTo(time: number): void;
  /** Sends rows on. Unless `promptly`, it may hold some back to send more at a time. */
  flush(promptly: boolean): Promise<void> | undefined;
  finish(): Promise<RowCounts>;
}
