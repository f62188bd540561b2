import type { RunOptions } from "../../core/run-options.ts";
import { FileParser } from "./file-parser.ts";
import type { FrameSink } from "./frame-sink.ts";

/** A capture's chunks, read up to a time. */
export class CaptureReader {
  private readonly parser: FileParser;
  private chunk: Uint8Array = new Uint8Array(0);
  private at = 0;

  constructor(
    name: string,
    sink: FrameSink,
    private readonly options: RunOptions,
  ) {
    this.parser = new FileParser(sink, name);
  }

  get nextTime(): number {
    return this.parser.heldTime;
  }

  get damaged(): boolean {
    return this.parser.damaged;
  }

  load(chunk: Uint8Array): void {
    this.chunk = chunk;
    this.at = 0;
  }

  readUntil(time: number): boolean {
    this.at = this.parser.push(this.chunk, this.at, time);
    return this.at < this.chunk.length;
  }

  end(fault?: string): void {
    this.parser.end(this.options.onNotice, fault);
  }
}
