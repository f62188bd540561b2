import type { FrameSink } from "../frame-sink.ts";

/** A capture file format: finds frames among bytes. */
export interface Container {
  readonly format: "pcap" | "pcapng";
  /** Hands records from `start` on to `sink`, and returns the offset of the first that is not whole or is held back. */
  read(view: DataView, start: number, sink: FrameSink): number;
  /** How many bytes from that offset `read` needs to go on. */
  readonly needed: number;
  /** Set when `read` stopped at a record that cannot be right. */
  readonly fault: string | undefined;
  /** The file header has been read. */
  readonly opened: boolean;
}
