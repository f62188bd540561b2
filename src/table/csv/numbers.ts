import { parseNumber } from "../cells.ts";

/** Undefined where a file does not show which it uses. */
export type DecimalMark = "." | "," | undefined;

const FRACTIONS = { ".": /^[+-]?\d*\.\d+(e[+-]?\d+)?$/i, ",": /^[+-]?\d*,\d+(e[+-]?\d+)?$/i };
const GROUPED = {
  ".": /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d+)?$/,
  ",": /^[+-]?[1-9]\d{0,2}(([.'’\s]\d{3})+,\d+|(['’\s]\d{3})+|(\.\d{3}){1,2})$/,
};
/** `1,234` and `1.234` may be fractions or thousands. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;
/** Past 15 digits the result can be off in its last bits, which is far below what a 32-bit column keeps. */
const MAX_DIGITS = 22;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => 10 ** power);
const [ZERO, MINUS] = [0x30, 0x2d];

/** The mark that most columns show, since one may hold versions or lists. Beside semicolons, commas win a tie. */
export function findDecimalMark(sample: readonly string[][], delimiter: string): DecimalMark {
  const columnsShowing = (mark: "." | ","): number => {
    const shows = (cell: string) => cell.includes(mark) && FRACTIONS[mark].test(cell) && !EITHER.test(cell);
    return new Set(sample.flatMap((record) => [...record.keys()].filter((at) => shows(record[at])))).size;
  };
  const [points, commas] = [columnsShowing("."), columnsShowing(",")];
  if (points + commas === 0) return undefined;
  return commas > points || (commas === points && delimiter === ";") ? "," : ".";
}

/** Semicolons come with decimal commas, so there `1.234` may be a thousand and more, unless the file shows its mark. */
export function findAmbiguousPoint(sample: readonly string[][], delimiter: string): string | undefined {
  if (delimiter !== ";" || findDecimalMark(sample, delimiter)) return undefined;
  return sample.flat().find((cell) => cell.includes(".") && EITHER.test(cell));
}

/** Plain decimals, which are nearly all cells, without the cost of `Number`. NaN for anything else. */
export function plainNumber(cell: string, markCode: number): number {
  const length = cell.length;
  const lead = cell.charCodeAt(0);
  if (length === 1) return lead >= ZERO && lead <= ZERO + 9 ? lead - ZERO : Number.NaN;
  const first = lead === MINUS ? 1 : 0;
  let digits = 0;
  let mark = -1;
  if (length > MAX_DIGITS) return Number.NaN;
  for (let at = first; at < length; at++) {
    const code = cell.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
    else if (code === markCode && mark < 0) mark = at;
    else return Number.NaN;
  }
  if (length - first === (mark < 0 ? 0 : 1)) return Number.NaN;
  const value = mark < 0 ? digits : digits / POWERS_OF_TEN[length - 1 - mark];
  return first === 1 ? -value : value;
}

/** Whether a cell has a comma that could be a decimal mark or could set thousands apart. */
export function isAmbiguous(cell: string, mark: DecimalMark): boolean {
  return mark === undefined && cell.includes(",") && EITHER.test(cell);
}

/** A number with its thousands set apart, as in `1,234.5` or `1.234,5`. */
export function groupedNumber(cell: string, mark: DecimalMark): number | undefined {
  const decimal = mark ?? (GROUPED["."].test(cell) ? "." : ",");
  if (!GROUPED[decimal].test(cell)) return undefined;
  return Number(cell.replace(/[^\d+-]/g, (character) => (character === decimal ? "." : "")));
}

/** Like `parseNumber`, for a trimmed cell of a file that may use decimal commas. */
export function localNumber(cell: string, mark: DecimalMark): number | undefined {
  return parseNumber(mark !== "." && FRACTIONS[","].test(cell) ? cell.replace(",", ".") : cell);
}
