const QUOTE = 0x22;
const SPACE = 0x20;
const ZERO = 0x30;
const POINT = 0x2e;
const DASH = 0x2d;
/** Room for a Unix time in microseconds, which a double holds exactly, and its point. */
const LONGEST_PLAIN_NUMBER = 17;

/** The values of one log entry, by the place of their column. A place of -1 is a column that the log lacks. */
export interface Cells {
  /** Empty if unset. */
  text(place: number): string;
  /** NaN if unset, and -1, which no field allows, if it is not a number. */
  number(place: number): number;
}

function numberFrom(text: string): number {
  if (text === "") return Number.NaN;
  const value = Number(text);
  return Number.isNaN(value) ? -1 : value;
}

/** A line cut at a separator. Neither Zeek nor Argus lets one stand inside a value, so numbers are read in place. */
export class SeparatedCells implements Cells {
  private line = "";
  /** Where each cell starts, and one more. */
  private readonly starts: Int32Array;

  /** Only the first `width` cells are looked at. */
  constructor(
    private readonly separator: string,
    private readonly width: number,
  ) {
    this.starts = new Int32Array(width + 1);
  }

  /** False if the line has too few cells. */
  cut(line: string): boolean {
    const { starts, separator, width } = this;
    this.line = line;
    for (let place = 0, at = 0; place < width; place++) {
      const end = line.indexOf(separator, at);
      if (end < 0 && place < width - 1) return false;
      at = (end < 0 ? line.length : end) + 1;
      starts[place + 1] = at;
    }
    return true;
  }

  text(place: number): string {
    if (place < 0) return "";
    const { line } = this;
    let start = this.starts[place];
    let end = this.starts[place + 1] - 1;
    while (start < end && isPadding(line.charCodeAt(start))) start++;
    while (start < end && isPadding(line.charCodeAt(end - 1))) end--;
    return end - start === 1 && line.charCodeAt(start) === DASH ? "" : line.slice(start, end);
  }

  number(place: number): number {
    if (place < 0) return Number.NaN;
    const { line } = this;
    const start = this.starts[place];
    const end = this.starts[place + 1] - 1;
    let value = 0;
    let scale = 0;
    let at = start;
    for (; at < end && at - start < LONGEST_PLAIN_NUMBER; at++) {
      const digit = line.charCodeAt(at) - ZERO;
      if (digit >= 0 && digit <= 9) {
        value = 10 * value + digit;
        scale *= 10;
      } else if (digit === POINT - ZERO && scale === 0) scale = 1;
      else break;
    }
    return at === end && at > start ? value / (scale || 1) : numberFrom(this.text(place));
  }
}

function isPadding(code: number): boolean {
  return code <= SPACE || code === QUOTE;
}

/** The members of a JSON object, taken in the order of `names`. */
export class NamedCells implements Cells {
  entry: Record<string, unknown> = {};

  constructor(private readonly names: readonly string[]) {}

  text(place: number): string {
    const value = this.entry[this.names[place]];
    return (typeof value === "string" && value !== "-") || typeof value === "number" ? `${value}`.trim() : "";
  }

  number(place: number): number {
    const value = this.entry[this.names[place]];
    return typeof value === "number" ? value : numberFrom(this.text(place));
  }
}
