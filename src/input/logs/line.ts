import { findEither, MOST_STAGED_BYTES, numberIn, staged } from "./staged-text.ts";

/** One line within a chunk. One instance is reused, and only the line that was set last can be searched. */
export class Line {
  bytes: Buffer = Buffer.alloc(0);
  start = 0;
  end = 0;
  /** Turns a place in `bytes` into an address for the kernel. */
  shift = 0;

  set(bytes: Buffer, start: number, end: number): this {
    this.bytes = bytes;
    this.start = start;
    this.end = Math.min(end, start + MOST_STAGED_BYTES);
    this.shift = staged.hold(bytes, start, this.end);
    return this;
  }

  /** With a character for each byte. */
  text(from = this.start, to = this.end): string {
    return this.bytes.toString("latin1", from, to);
  }

  /** -1 beyond the line's end. */
  byte(at: number): number {
    return at < this.end ? this.bytes[at] : -1;
  }

  /** The place of the first of either byte, or `to`. */
  find(one: number, other: number, from: number, to = this.end): number {
    const { shift } = this;
    return findEither(one, other, from + shift, to + shift) - shift;
  }

  /** The number that a stretch spells; -1 unless it is short and plain. */
  number(from: number, to: number): number {
    return numberIn(from + this.shift, to + this.shift);
  }
}
