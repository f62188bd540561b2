import { MAX_NUMBER_BYTES, putAscii, putDecimal, putWhole } from "../../core/digits.ts";
import { formatNumber } from "../cells.ts";
import { ByteBuffer, putBytes } from "./byte-buffer.ts";
import type { EncodedRows, RowEncoder } from "./row-encoder.ts";

/** What sets one line-based format apart from another. */
interface TextSyntax {
  /** What stands before each column's cell. Without them, commas stand between the cells. */
  readonly prefixes?: readonly string[];
  readonly rowEnd: string;
  /** Stands on each side of text that needs no escaping. */
  readonly quote: "" | '"';
  readonly missing: string;
  text(value: string): string;
  /** Spells NaN or an infinity. */
  notFinite(value: number): string;
}

const QUOTE = 0x22;
const COMMA = 0x2c;

export class TextRowEncoder implements RowEncoder {
  private readonly out = new ByteBuffer();
  private column = 0;
  /** Labels come in runs, and escaping one costs more than writing it. */
  private lastText: string | undefined;
  private lastCell: string;
  /** Each prefix as doubles, which move eight bytes at once. No eight bytes of UTF-8 read as a NaN, so none change. */
  private readonly prefixWords: Float64Array;
  private readonly prefixLengths: Int32Array;
  private readonly wordsPerPrefix: number;
  private readonly cellRoom: number;
  private readonly quoteLength: number;

  constructor(private readonly syntax: TextSyntax) {
    const { prefixes = [] } = syntax;
    this.prefixLengths = Int32Array.from(prefixes, (prefix) => Buffer.byteLength(prefix));
    this.wordsPerPrefix = (this.prefixLengths.reduce((most, length) => Math.max(most, length), 0) + 7) >> 3;
    this.prefixWords = new Float64Array(this.wordsPerPrefix * prefixes.length);
    const prefixBytes = Buffer.from(this.prefixWords.buffer);
    for (const [column, prefix] of prefixes.entries()) prefixBytes.write(prefix, 8 * column * this.wordsPerPrefix);
    this.cellRoom = 1 + 8 * this.wordsPerPrefix + MAX_NUMBER_BYTES;
    this.quoteLength = syntax.quote.length;
    this.lastCell = syntax.missing;
  }

  text(value: string | undefined): void {
    if (value !== this.lastText) this.lastCell = value === undefined ? this.syntax.missing : this.syntax.text(value);
    this.lastText = value;
    this.out.length = this.startCell(0);
    this.out.appendText(this.lastCell);
  }

  ascii(source: DataView, start: number, end: number): void {
    const { out, quoteLength } = this;
    const opening = this.startCell(end - start);
    // Where there are no quotes, these two are overwritten.
    out.view.setUint8(opening, QUOTE);
    const closing = putBytes(out.view, opening + quoteLength, source, start, end);
    out.view.setUint8(closing, QUOTE);
    out.length = closing + quoteLength;
  }

  number(value: number): void {
    const { out } = this;
    const at = this.startCell(0);
    const whole = value & 0x7fffffff;
    out.length = whole === value ? putWhole(out.view, at, whole) : putAscii(out.view, at, this.spell(value));
  }

  numbers(values: Float64Array, picks: Int32Array): void {
    const { out, column } = this;
    const count = picks.length;
    out.reserve(count * this.cellRoom);
    const { view } = out;
    let at = out.length;
    for (let pick = 0; pick < count; pick++) {
      at = this.putPrefix(view, at, column + pick);
      const value = values[picks[pick]];
      const whole = value & 0x7fffffff;
      if (whole === value) at = putWhole(view, at, whole);
      else if (Number.isFinite(value)) at = putDecimal(view, at, values, picks[pick]);
      else at = putAscii(view, at, this.syntax.notFinite(value));
    }
    this.column += count;
    out.length = at;
  }

  endRow(): void {
    const { out, syntax } = this;
    out.reserve(syntax.rowEnd.length);
    out.length = putAscii(out.view, out.length, syntax.rowEnd);
    this.column = 0;
  }

  take(): EncodedRows {
    return { bytes: this.out.take() };
  }

  takeAll(): EncodedRows {
    return this.take();
  }

  private spell(value: number): string {
    if (Number.isFinite(value)) return formatNumber(value);
    return Number.isNaN(value) ? this.syntax.missing : this.syntax.notFinite(value);
  }

  /** Makes room for a cell of up to `size` bytes more than a number, and returns where it goes. */
  private startCell(size: number): number {
    const { out } = this;
    out.reserve(this.cellRoom + size);
    return this.putPrefix(out.view, out.length, this.column++);
  }

  private putPrefix(view: DataView, at: number, column: number): number {
    const { prefixWords, wordsPerPrefix } = this;
    if (wordsPerPrefix === 0) {
      view.setUint8(at, COMMA);
      return column === 0 ? at : at + 1;
    }
    const length = this.prefixLengths[column];
    const first = column * wordsPerPrefix;
    view.setFloat64(at, prefixWords[first], true);
    for (let word = 1; 8 * word < length; word++) view.setFloat64(at + 8 * word, prefixWords[first + word], true);
    return at + length;
  }
}
