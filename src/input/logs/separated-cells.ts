import { readAddress } from "../../core/read-address.ts";
import { type Cells, numberFrom } from "./cells.ts";

const [QUOTE, SPACE, ZERO, POINT, DASH] = Buffer.from('" 0.-');
/** Room for a Unix time in microseconds, which a double holds exactly, and its point. */
const LONGEST_PLAIN_NUMBER = 17;
const KNOWN_TEXTS = 1 << 10;
/** Longer ones, such as dates, seldom repeat. */
const LONGEST_KNOWN_TEXT = 18;

const isPadding = (code: number): boolean => code <= SPACE || code === QUOTE;

/** A line cut at a separator. Neither Zeek nor Argus lets one stand inside a value, so values are read in place. */
export class SeparatedCells implements Cells {
  private line: Buffer = Buffer.alloc(0);
  /** Where each cell starts, and one more. */
  private readonly starts: Int32Array;
  /** The cell last trimmed. */
  private start = 0;
  private end = 0;
  /** By hash. Protocols and states repeat, and making a string costs more than all else in a line. */
  private readonly knownTexts = new Array<string>(KNOWN_TEXTS).fill("");

  /** Only the first `width` cells are looked at. */
  constructor(
    private readonly separator: number,
    private readonly width: number,
  ) {
    this.starts = new Int32Array(width + 1);
  }

  /** False if the line has too few cells. */
  cut(bytes: Buffer, start: number, end: number): boolean {
    const { starts, separator, width } = this;
    this.line = bytes;
    starts[0] = start;
    let place = 1;
    // With no branch on the separator, whose places the processor cannot foresee.
    for (let at = start; at < end && place <= width; at++) {
      starts[place] = at + 1;
      place += Number(bytes[at] === separator);
    }
    if (place === width) starts[place] = end + 1;
    return place >= width;
  }

  text(place: number): string {
    if (!this.trim(place)) return "";
    const { line: bytes, start, end, knownTexts } = this;
    if (end - start > LONGEST_KNOWN_TEXT) return bytes.toString("utf8", start, end);
    let hash = 0;
    for (let at = start; at < end; at++) hash = (31 * hash + bytes[at]) & (KNOWN_TEXTS - 1);
    if (!this.spells(knownTexts[hash])) knownTexts[hash] = bytes.toString("utf8", start, end);
    return knownTexts[hash];
  }

  bytes(place: number): string {
    if (place < 0) return "";
    const start = this.starts[place];
    const end = this.starts[place + 1] - 1;
    if (end - start === 1 && this.line[start] === DASH) return "";
    const text = this.line.toString("latin1", start, end);
    return text === "(empty)" ? "" : text;
  }

  number(place: number): number {
    if (!this.trim(place)) return Number.NaN;
    const { line: bytes, start, end } = this;
    let value = 0;
    let scale = 0;
    let at = start;
    for (; at < end && at - start < LONGEST_PLAIN_NUMBER; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = 10 * value + digit;
        scale *= 10;
      } else if (bytes[at] === POINT && scale === 0) scale = 1;
      else break;
    }
    if (at < end) return numberFrom(this.text(place));
    return scale > 0 ? value / scale : value;
  }

  address(place: number, words: Int32Array, to: number): boolean {
    return this.trim(place) && readAddress(this.line, this.start, this.end, words, to);
  }

  /** Sets `start` and `end`. False if the cell is absent or unset. */
  private trim(place: number): boolean {
    if (place < 0) return false;
    const { line: bytes } = this;
    let start = this.starts[place];
    let end = this.starts[place + 1] - 1;
    while (start < end && isPadding(bytes[start])) start++;
    while (start < end && isPadding(bytes[end - 1])) end--;
    this.start = start;
    this.end = end;
    return end - start > 1 || (end > start && bytes[start] !== DASH);
  }

  private spells(text: string): boolean {
    const { line: bytes, start } = this;
    if (text.length !== this.end - start) return false;
    for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) !== bytes[start + at]) return false;
    return true;
  }
}
