import type { Packet } from "./packets/packet.ts";
import type { RecordSink, RecordSinkOptions } from "./records/record-sink.ts";

/** Where an input's traffic goes. */
export interface TrafficSink {
  addPacket(packet: Packet): void;
  /** For flow records, in place of packets, and for logged messages. Finish that sink before this one. */
  openRecords(options?: RecordSinkOptions): RecordSink;
  /** Moves time on while the link is silent; in microseconds since 1970. */
  advanceTo(time: number): void;
}
