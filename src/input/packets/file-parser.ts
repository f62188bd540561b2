import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Container } from "./formats/container.ts";
import { CAPTURE_MAGIC_BYTES, containerFor, explainNotCapture } from "./formats/recognise.ts";
import type { FrameSink } from "./frame-sink.ts";

/** Finds the records of one file in chunks of any size. It keeps no reference to a chunk. */
export class FileParser {
  /** The time of the record that `push` last stopped before. */
  heldTime = Number.NaN;
  private container: Container | undefined;
  /** The start of a record that continues in the next chunk. */
  private partial = new Uint8Array(1 << 16);
  private partialLength = 0;
  /** Bytes of this file before the record in hand. */
  private position = 0;

  constructor(
    private readonly sink: FrameSink,
    private readonly name: string,
  ) {}

  /** The rest of the file will be ignored. */
  get damaged(): boolean {
    return this.container?.fault !== undefined;
  }

  /** Returns the offset to go on from: the chunk's length, unless a record is later than `until`. */
  push(chunk: Uint8Array, start = 0, until = Number.POSITIVE_INFINITY): number {
    const { sink } = this;
    sink.until = until;
    sink.held = false;
    for (let at = start; at < chunk.length && !this.damaged; ) {
      if (this.container && this.partialLength === 0) at = this.read(this.container, chunk, at);
      if (!sink.held && !this.damaged) at += this.extendPartial(chunk.subarray(at));
      if (sink.held) {
        this.heldTime = sink.packet.time;
        return at;
      }
    }
    return chunk.length;
  }

  /** Gives a notice if the file was cut off or damaged. `fault` is damage that the caller met. */
  end(onNotice: RunOptions["onNotice"], fault?: string): void {
    const { container, name, position, partialLength } = this;
    if (!container) throw new InputError(explainNotCapture(name, this.partial.subarray(0, partialLength)));
    const cause = container.fault ?? fault;
    const problem = cause
      ? `is damaged at byte ${position} (${cause})`
      : `is cut off at byte ${position + partialLength}`;
    if (!container.opened) throw new InputError(`${name} ${problem}, inside its header; copy or capture it again`);
    if (cause || partialLength > 0) {
      this.sink.incompleteFiles++;
      onNotice?.(`${name} ${problem}; the results cover the packets before that.`);
    }
  }

  private read(container: Container, bytes: Uint8Array, start: number): number {
    const next = container.read(this.sink.lookAt(bytes), start, this.sink);
    this.position += next - start;
    return next;
  }

  /** Copies only as much as the record in hand needs, reads it once it is whole, and returns the bytes taken. */
  private extendPartial(bytes: Uint8Array): number {
    const needed = this.container?.needed ?? CAPTURE_MAGIC_BYTES;
    const taken = Math.min(bytes.length, needed - this.partialLength);
    if (needed > this.partial.length) {
      const larger = new Uint8Array(needed);
      larger.set(this.partial);
      this.partial = larger;
    }
    this.partial.set(bytes.subarray(0, taken), this.partialLength);
    this.partialLength += taken;
    if (this.partialLength === needed) {
      const record = this.partial.subarray(0, needed);
      this.partialLength -= this.read(this.container ?? this.open(record), record, 0);
    }
    if (!this.sink.held) return taken;
    // The record's last bytes stay in the chunk, so that the next push completes it again.
    this.partialLength -= taken;
    return 0;
  }

  private open(head: Uint8Array): Container {
    this.container = containerFor(head);
    if (!this.container) throw new InputError(explainNotCapture(this.name, head));
    this.sink.noteFile(this.container.format);
    return this.container;
  }
}
