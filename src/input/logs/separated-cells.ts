import { readAddress } from "../../core/read-address.ts";
import { type Cells, numberFrom } from "./cells.ts";
import { KnownValues } from "./known-values.ts";
import { Line, lowestBit } from "./line.ts";

const [QUOTE, SPACE, POINT, DASH] = Buffer.from('" .-');
/** Room for a Unix time in microseconds, which a double holds exactly, and its point. */
const LONGEST_PLAIN_NUMBER = 17;
const POWERS_OF_TEN = Float64Array.from({ length: LONGEST_PLAIN_NUMBER }, (_, power) => Number(`1e${power}`));

/** Protocols and states. Longer texts, such as dates, seldom repeat. */
const shortTexts = new KnownValues(1 << 10, 18, (text) => text, "utf8");
const clientTexts = new KnownValues(1 << 12, 255, (text) => (text === "-" || text === "(empty)" ? "" : text));

const isPadding = (code: number): boolean => code <= SPACE || code === QUOTE;

/** A line cut at a separator. Neither Zeek nor Argus lets one stand inside a value, so values are read in place. */
export class SeparatedCells implements Cells {
  private line = new Line();
  /** Where each cell starts, and one more. */
  private readonly starts: Int32Array;
  /** The cell last trimmed. */
  private start = 0;
  private end = 0;

  /** Only the first `width` cells are looked at. */
  constructor(
    private readonly separator: number,
    private readonly width: number,
  ) {
    this.starts = new Int32Array(width + 1);
  }

  /** False if the line has too few cells. */
  cut(line: Line): boolean {
    const { starts, separator, width } = this;
    const { start, end } = line;
    this.line = line;
    starts[0] = start;
    let place = 1;
    for (let block = start; block < end && place <= width; block += 32) {
      for (let found = line.placesOf(separator, block); found !== 0 && place <= width; found &= found - 1)
        starts[place++] = block + lowestBit(found) + 1;
    }
    if (place === width) starts[place] = end + 1;
    return place >= width;
  }

  text(place: number): string {
    return this.trim(place) ? shortTexts.of(this.line, this.start, this.end) : "";
  }

  bytes(place: number): string {
    if (place < 0) return "";
    const { line } = this;
    const start = this.starts[place];
    const end = this.starts[place + 1] - 1;
    // A client may send quotes, but only a program that quotes every cell puts one before the row's first.
    const isQuoted =
      line.byte(line.start) === QUOTE && end - start > 1 && line.byte(start) === QUOTE && line.byte(end - 1) === QUOTE;
    return isQuoted ? clientTexts.of(line, start + 1, end - 1).replaceAll('""', '"') : clientTexts.of(line, start, end);
  }

  number(place: number): number {
    if (place < 0) return Number.NaN;
    const start = this.starts[place];
    const end = this.starts[place + 1] - 1;
    const whole = end > start && end - start < LONGEST_PLAIN_NUMBER ? this.line.digits(start, end) : -1;
    return whole >= 0 ? whole : this.decimal(place);
  }

  address(place: number, words: Int32Array, to: number): boolean {
    return this.trim(place) && readAddress(this.line.bytes, this.start, this.end, words, to);
  }

  private decimal(place: number): number {
    if (!this.trim(place)) return Number.NaN;
    const { line, start, end } = this;
    const point = line.find(POINT, POINT, start, end);
    const decimals = Math.max(0, end - point - 1);
    const whole = line.digits(start, point);
    const fraction = line.digits(end - decimals, end);
    if (whole < 0 || fraction < 0 || end - start > LONGEST_PLAIN_NUMBER) return numberFrom(this.text(place));
    return (whole * POWERS_OF_TEN[decimals] + fraction) / POWERS_OF_TEN[decimals];
  }

  /** Sets `start` and `end`. False if the cell is absent or unset. */
  private trim(place: number): boolean {
    if (place < 0) return false;
    const { bytes } = this.line;
    let start = this.starts[place];
    let end = this.starts[place + 1] - 1;
    while (start < end && isPadding(bytes[start])) start++;
    while (start < end && isPadding(bytes[end - 1])) end--;
    this.start = start;
    this.end = end;
    return end - start > 1 || (end > start && bytes[start] !== DASH);
  }
}
