import type { ReadOptions } from "../read-options.ts";
import { FileParser } from "./file-parser.ts";
import { FrameSink } from "./frame-sink.ts";
import type { Packet } from "./packet.ts";
import type { CaptureSummary } from "./summary.ts";

/**
 * Takes pcap or pcapng in chunks of any size and calls `onPacket` for each IP packet. After `end` it takes another
 * file as more of the same stream. The caller may reuse a chunk's buffer as soon as `push` returns.
 */
export class CaptureParser {
  private readonly sink: FrameSink;
  private file: FileParser;

  constructor(
    onPacket: (packet: Packet) => void,
    private readonly options: Pick<ReadOptions, "onNotice" | "onFrame"> & { name?: string } = {},
  ) {
    this.sink = new FrameSink(onPacket, options.onFrame);
    this.file = this.nextFile();
  }

  /** The present file is damaged, and the rest of it will be ignored. */
  get damaged(): boolean {
    return this.file.damaged;
  }

  get summary(): CaptureSummary {
    return this.sink.summary;
  }

  push(chunk: Uint8Array): void {
    this.file.push(chunk);
  }

  /** Ends the present file, with a notice if it was cut off or damaged. `fault` is damage that the caller met. */
  end(fault?: string): CaptureSummary {
    const { file } = this;
    this.file = this.nextFile();
    file.end(this.options.onNotice, fault);
    return this.summary;
  }

  private nextFile(): FileParser {
    return new FileParser(this.sink, this.options.name ?? "the input");
  }
}
