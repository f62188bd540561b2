import { formatNumber } from "../cells.ts";
import { MAX_NUMBER_BYTES, putAscii, putDecimal, putWhole } from "./digits.ts";
import type { RowEncoder } from "./row-encoder.ts";

/** What sets one line-based format apart from another. */
export interface TextSyntax {
  /** What stands before each column's cell. */
  readonly prefixes: readonly string[];
  readonly rowEnd: string;
  /** Stands on each side of text that needs no escaping. */
  readonly quote: string;
  readonly missing: string;
  text(value: string): string;
  /** Spells NaN or an infinity. */
  notFinite(value: number): string;
}

const MAX_UTF8_BYTES_PER_UNIT = 3;
const WORD_BYTES = 4;

export class TextRowEncoder implements RowEncoder {
  private bytes = Buffer.allocUnsafeSlow(1 << 16);
  private view = new DataView(this.bytes.buffer);
  private length = 0;
  private column = 0;
  /** Each prefix in whole words, which copy faster than bytes. */
  private readonly prefixWords: Int32Array;
  private readonly prefixLengths: Int32Array;
  private readonly wordsPerPrefix: number;
  private readonly cellRoom: number;

  constructor(private readonly syntax: TextSyntax) {
    this.prefixLengths = Int32Array.from(syntax.prefixes, (prefix) => Buffer.byteLength(prefix));
    this.wordsPerPrefix = Math.ceil(Math.max(1, ...this.prefixLengths) / WORD_BYTES);
    this.prefixWords = new Int32Array(this.wordsPerPrefix * syntax.prefixes.length);
    const prefixBytes = Buffer.from(this.prefixWords.buffer);
    for (const [column, prefix] of syntax.prefixes.entries()) {
      prefixBytes.write(prefix, column * this.wordsPerPrefix * WORD_BYTES);
    }
    this.cellRoom = this.wordsPerPrefix * WORD_BYTES + MAX_NUMBER_BYTES;
  }

  text(value: string | undefined): void {
    const cell = value === undefined ? this.syntax.missing : this.syntax.text(value);
    const at = this.startCell(cell.length * MAX_UTF8_BYTES_PER_UNIT);
    this.length = at + this.bytes.write(cell, at);
  }

  ascii(source: Uint8Array, length: number): void {
    const { quote } = this.syntax;
    const start = this.startCell(length);
    const { bytes, view } = this;
    const at = putAscii(view, start, quote);
    for (let index = 0; index < length; index++) bytes[at + index] = source[index];
    this.length = putAscii(view, at + length, quote);
  }

  number(value: number): void {
    const at = this.startCell(0);
    if (value === (value & 0x7fffffff)) this.length = putWhole(this.view, at, value);
    else if (Number.isFinite(value)) this.length = putAscii(this.view, at, formatNumber(value));
    else
      this.length = putAscii(this.view, at, Number.isNaN(value) ? this.syntax.missing : this.syntax.notFinite(value));
  }

  numbers(values: Float64Array, picks: Int32Array): void {
    this.reserve(picks.length * this.cellRoom);
    const { view } = this;
    let at = this.length;
    for (let pick = 0; pick < picks.length; pick++) {
      at = this.putPrefix(view, at, this.column + pick);
      const value = values[picks[pick]];
      const whole = value & 0x7fffffff;
      if (whole === value) at = putWhole(view, at, whole);
      else if (Number.isFinite(value)) at = putDecimal(view, at, values, picks[pick]);
      else at = putAscii(view, at, this.syntax.notFinite(value));
    }
    this.column += picks.length;
    this.length = at;
  }

  endRow(): void {
    this.reserve(this.syntax.rowEnd.length);
    this.length = putAscii(this.view, this.length, this.syntax.rowEnd);
    this.column = 0;
  }

  take(): Uint8Array {
    const ready = this.bytes.subarray(0, this.length);
    this.length = 0;
    return ready;
  }

  finish(): Uint8Array {
    return this.take();
  }

  /** Makes room for a cell of up to `size` bytes more than a number, and returns where it goes. */
  private startCell(size: number): number {
    this.reserve(this.cellRoom + size);
    return this.putPrefix(this.view, this.length, this.column++);
  }

  private putPrefix(view: DataView, at: number, column: number): number {
    const length = this.prefixLengths[column];
    const first = column * this.wordsPerPrefix;
    view.setInt32(at, this.prefixWords[first], true);
    for (let word = 1; word * WORD_BYTES < length; word++) {
      view.setInt32(at + word * WORD_BYTES, this.prefixWords[first + word], true);
    }
    return at + length;
  }

  private reserve(size: number): void {
    if (this.length + size <= this.bytes.length) return;
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + size));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}
