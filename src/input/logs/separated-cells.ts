import { IPV4_MARK } from "../../core/address.ts";
import { readAddress } from "../../core/read-address.ts";
import { type Cells, numberFrom } from "./cells.ts";
import { KnownValues } from "./known-values.ts";
import { Line } from "./line.ts";
import { CELL_STARTS_AT, cutCells, ipv4In, memoryWords, numberIn, RESULT_AT } from "./staged-text.ts";

const [QUOTE, SPACE, DASH] = Buffer.from('" -');
/** The address of each cell of the row that was cut last, and one more. */
const starts = memoryWords.subarray(CELL_STARTS_AT / 4);

/** Protocols and states. Longer texts, such as dates, seldom repeat. */
const shortTexts = new KnownValues(1 << 10, 18, (text) => text, "utf8");
const clientTexts = new KnownValues(1 << 12, 255, (text) => (text === "-" || text === "(empty)" ? "" : text));

const isPadding = (code: number): boolean => code <= SPACE || code === QUOTE;

/** A line cut at a separator. Neither Zeek nor Argus lets one stand inside a value, so values are read in place. */
export class SeparatedCells implements Cells {
  private line = new Line();
  /** The cell last trimmed. */
  private start = 0;
  private end = 0;

  /** Only the first `width` cells are looked at. */
  constructor(
    private readonly separator: number,
    private readonly width: number,
  ) {}

  /** False if the line has too few cells. */
  cut(line: Line): boolean {
    const { start, end, shift } = line;
    this.line = line;
    return cutCells(start + shift, end + shift, this.separator, this.width, CELL_STARTS_AT) !== 0;
  }

  text(place: number): string {
    return this.trim(place) ? shortTexts.of(this.line, this.start, this.end) : "";
  }

  bytes(place: number): string {
    if (place < 0) return "";
    const { line } = this;
    const start = starts[place] - line.shift;
    const end = starts[place + 1] - 1 - line.shift;
    // A client may send quotes, but only a program that quotes every cell puts one before the row's first.
    const isQuoted =
      line.byte(line.start) === QUOTE && end - start > 1 && line.byte(start) === QUOTE && line.byte(end - 1) === QUOTE;
    return isQuoted ? clientTexts.of(line, start + 1, end - 1).replaceAll('""', '"') : clientTexts.of(line, start, end);
  }

  number(place: number): number {
    if (place < 0) return Number.NaN;
    const plain = numberIn(starts[place], starts[place + 1] - 1);
    return plain >= 0 ? plain : this.irregularNumber(place);
  }

  address(place: number, words: Int32Array, to: number): boolean {
    if (place < 0 || !ipv4In(starts[place], starts[place + 1] - 1, RESULT_AT))
      return this.trim(place) && readAddress(this.line.bytes, this.start, this.end, words, to);
    words[to] = words[to + 1] = 0;
    words[to + 2] = IPV4_MARK;
    words[to + 3] = memoryWords[RESULT_AT / 4];
    return true;
  }

  private irregularNumber(place: number): number {
    if (!this.trim(place)) return Number.NaN;
    const padded = this.line.number(this.start, this.end);
    return padded >= 0 ? padded : numberFrom(this.text(place));
  }

  /** Sets `start` and `end`. False if the cell is absent or unset. */
  private trim(place: number): boolean {
    if (place < 0) return false;
    const { bytes, shift } = this.line;
    let start = starts[place] - shift;
    let end = starts[place + 1] - 1 - shift;
    while (start < end && isPadding(bytes[start])) start++;
    while (start < end && isPadding(bytes[end - 1])) end--;
    this.start = start;
    this.end = end;
    return end - start > 1 || (end > start && bytes[start] !== DASH);
  }
}
