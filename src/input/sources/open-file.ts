import { InputError } from "../../core/errors.ts";
import { DamagedInputError } from "../../core/gunzip.ts";
import type { Input } from "../../core/input.ts";
import type { SourceOptions } from "../read-options.ts";
import type { OpenSource } from "./merge.ts";

/** Reads one format from chunks, and can stop part of the way through one. */
export interface ChunkReader extends Pick<OpenSource, "nextTime" | "readUntil"> {
  /** The rest of the file is of no use. */
  readonly damaged?: boolean;
  load(chunk: Uint8Array): void;
  /** Tells of what was wrong with the file. `fault` is damage to its compression. */
  end(fault?: string): void;
}

/** One file that is being read, a chunk at a time, and that can wait for others to catch up with it. */
export class OpenFile implements OpenSource {
  private readonly chunks: AsyncGenerator<Buffer, void>;
  private bytes = 0;

  constructor(
    private readonly input: Input,
    private readonly reader: ChunkReader,
    private readonly options: SourceOptions,
  ) {
    this.chunks = input.chunks(options.signal);
  }

  get nextTime(): number {
    return this.reader.nextTime;
  }

  get position(): number {
    return this.input.position;
  }

  readUntil(time: number): boolean {
    return this.reader.readUntil(time);
  }

  async refill(): Promise<boolean> {
    let fault: string | undefined;
    try {
      const next = this.reader.damaged ? undefined : (await this.chunks.next()).value;
      if (next) {
        this.count(next);
        this.reader.load(next);
        return true;
      }
    } catch (error) {
      if (!(error instanceof DamagedInputError)) throw error;
      fault = error.fault;
    }
    this.reader.end(fault);
    return false;
  }

  async close(): Promise<void> {
    await this.chunks.return();
  }

  private count({ length }: Buffer): void {
    const { mostBytes = Number.POSITIVE_INFINITY } = this.options;
    this.bytes += length;
    if (this.bytes > mostBytes)
      throw new TooLargeError(`${this.input.name}, unpacked, is over ${mostBytes / 2 ** 20} MiB`);
  }
}

export class TooLargeError extends InputError {}
