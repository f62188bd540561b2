import { DamagedInputError } from "../../core/gunzip.ts";
import type { Input } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { FileParser } from "./file-parser.ts";
import type { FrameSink } from "./frame-sink.ts";

/** One capture that is being read, a chunk at a time, and that can wait for others to catch up with it. */
export class OpenCapture {
  private readonly parser: FileParser;
  private readonly chunks: AsyncGenerator<Buffer, void>;
  private chunk: Uint8Array = new Uint8Array(0);
  private at = 0;

  constructor(
    readonly input: Input,
    sink: FrameSink,
    private readonly options: RunOptions,
  ) {
    this.parser = new FileParser(sink, input.name);
    this.chunks = input.chunks(options.signal);
  }

  /** The time of its next packet, after `readUntil` has returned true. */
  get nextTime(): number {
    return this.parser.heldTime;
  }

  /** Reads up to the first packet that is later than `time`. False if the chunk ran out first. */
  readUntil(time: number): boolean {
    this.at = this.parser.push(this.chunk, this.at, time);
    return this.at < this.chunk.length;
  }

  /** Takes the next chunk. False at the end of the file, with a notice if that came too soon. */
  async refill(): Promise<boolean> {
    let fault: string | undefined;
    try {
      const next = this.parser.damaged ? undefined : (await this.chunks.next()).value;
      if (next) {
        this.chunk = next;
        this.at = 0;
        return true;
      }
    } catch (error) {
      if (!(error instanceof DamagedInputError)) throw error;
      fault = error.fault;
    }
    this.parser.end(this.options.onNotice, fault);
    return false;
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }
}
