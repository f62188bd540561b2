import { find, textOf } from "./bytes.ts";

/** Reads a binary message's fields. Past the end it gives zeros and empty text, so a parser needs no checks of its own. */
export class Cursor {
  constructor(
    readonly bytes: Uint8Array,
    public at: number,
    readonly end: number,
  ) {}

  /** Negative once a field has run past the end. */
  get left(): number {
    return this.end - this.at;
  }

  skip(length: number): this {
    this.at += length;
    return this;
  }

  byte(): number {
    return this.at++ < this.end ? this.bytes[this.at - 1] : 0;
  }

  /** Big-endian. */
  number(size: number): number {
    let value = 0;
    for (let place = 0; place < size; place++) value = 256 * value + this.byte();
    return value;
  }

  littleEndian(size: number): number {
    let value = 0;
    for (let place = 0; place < size; place++) value += this.byte() * 256 ** place;
    return value;
  }

  text(length = this.left): string {
    const { at } = this;
    this.at += Math.max(0, length);
    return textOf(this.bytes, at, Math.min(this.at, this.end));
  }

  /** Up to a zero byte, which is passed over. */
  terminatedText(): string {
    const text = this.text(find(this.bytes, this.at, this.end, 0) - this.at);
    this.at++;
    return text;
  }

  /** The next `length` bytes, or as many as there are. */
  part(length: number): Cursor {
    const { at } = this;
    this.at += length;
    return new Cursor(this.bytes, at, Math.min(this.at, this.end));
  }
}
