import { copyToShared } from "../arrays.ts";
import { addressAfter, tableKernel } from "../kernel.ts";
import type { Dialect } from "./split.ts";

const TEXT_AT = 16;
const NO_QUOTE = -1;
const BACKSLASH = 0x5c;
/** A distinct text's start, end and first row. */
const TEXT_WORDS = 3;
const SLOTS_PER_ROW = 4;
const NO_TEXTS: readonly string[] = [];

/** The cells of a block of rows, in the kernel's memory until the next block's. They are read a column at a time. */
export class CellGrid {
  /** For each row of the column that was read last, its number, or else its place among the column's texts. */
  readonly numbers: Float64Array;
  readonly places: Int32Array;
  private readonly texts: Uint32Array;
  private readonly slotsAt: number;
  private readonly memory: ReturnType<typeof tableKernel>;

  private constructor(
    readonly rows: number,
    private readonly width: number,
    private readonly endsAt: number,
    private readonly quote: number,
  ) {
    const numbersAt = addressAfter(endsAt + 4 * (rows * width + 1));
    const placesAt = numbersAt + 8 * rows;
    const textsAt = placesAt + 4 * rows;
    this.slotsAt = textsAt + 4 * TEXT_WORDS * rows;
    this.memory = tableKernel(this.slotsAt + 4 * SLOTS_PER_ROW * rows);
    const { buffer } = this.memory.bytes;
    this.numbers = new Float64Array(buffer, numbersAt, rows);
    this.places = new Int32Array(buffer, placesAt, rows);
    this.texts = new Uint32Array(buffer, textsAt, TEXT_WORDS * rows);
  }

  /** Undefined unless each line is a row of `width` cells with no backslash escapes. */
  static ofLines(lines: Buffer, dialect: Dialect, width: number): CellGrid | undefined {
    if (dialect.backslashes && lines.includes(BACKSLASH)) return undefined;
    const [delimiter, newline, quote = NO_QUOTE] = Buffer.from(dialect.delimiter + dialect.newline + dialect.quote);
    const endsAt = addressAfter(TEXT_AT + lines.length);
    const { kernel, bytes } = tableKernel(endsAt + 4 * (lines.length + 1));
    copyToShared(lines, bytes, TEXT_AT);
    const rows = kernel.findCells(TEXT_AT, lines.length, delimiter, newline, quote, width, endsAt);
    return rows < 0 ? undefined : new CellGrid(rows, width, endsAt, quote);
  }

  /** Each record has exactly `width` cells. */
  static ofRecords(records: readonly string[][], width: number): CellGrid {
    const text = records.map((record) => record.join()).join();
    const length = Buffer.byteLength(text);
    const grid = new CellGrid(records.length, width, addressAfter(TEXT_AT + length), NO_QUOTE);
    const { bytes } = grid.memory;
    bytes.write(text, TEXT_AT);
    const ends = new Uint32Array(bytes.buffer, grid.endsAt);
    let count = 0;
    ends[0] = TEXT_AT - 1;
    for (const record of records) {
      for (const cell of record) {
        ends[count + 1] = ends[count] + 1 + (length === text.length ? cell.length : Buffer.byteLength(cell));
        count++;
      }
    }
    return grid;
  }

  /** Returns the column's distinct texts. Without a decimal mark, every cell is text. */
  read(column: number, mark?: string): readonly string[] {
    const { rows, numbers, places, texts } = this;
    const { kernel, bytes } = this.memory;
    const count = kernel.readColumn(
      this.endsAt + 4 * column,
      this.width,
      rows,
      this.quote,
      mark?.charCodeAt(0) ?? 0,
      numbers.byteOffset,
      places.byteOffset,
      texts.byteOffset,
      this.slotsAt,
    );
    if (count === 0) return NO_TEXTS;
    const found: string[] = [];
    for (let at = 0; at < count * TEXT_WORDS; at += TEXT_WORDS)
      found.push(bytes.toString("utf8", texts[at], texts[at + 1]));
    if (this.quote === NO_QUOTE) return found;
    const quote = String.fromCharCode(this.quote);
    return found.map((text) => (text.includes(quote) ? text.replaceAll(quote + quote, quote) : text));
  }

  firstRowOf(place: number): number {
    return this.texts[place * TEXT_WORDS + 2];
  }

  /** Completes `numbers`, given the number that stands for each of the column's texts. */
  replaceTexts(values: Float64Array): void {
    const { numbers, places } = this;
    for (let row = 0; row < places.length; row++) if (places[row] >= 0) numbers[row] = values[places[row]];
  }
}
