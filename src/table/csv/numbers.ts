import { parseNumber, withAsciiDigits } from "../cells.ts";

/** Undefined where a file does not show which it uses. */
export type DecimalMark = "." | "," | undefined;

const FRACTIONS = { ".": /^[+-]?\d*\.\d+(e[+-]?\d+)?$/i, ",": /^[+-]?\d*,\d+(e[+-]?\d+)?$/i };
const GROUPED = {
  ".": /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d+)?$/,
  ",": /^[+-]?[1-9]\d{0,2}(([.'’\s]\d{3})+,\d+|(['’\s]\d{3})+|(\.\d{3}){1,2})$/,
};
/** `1,234` and `1.234` may be fractions or thousands. */
const EITHER = /^[+-]?[1-9]\d{0,2}[.,]\d{3}$/;

/** The mark that most columns show, since one may hold versions or lists. Beside semicolons, commas win a tie. */
export function findDecimalMark(sample: readonly string[][], delimiter: string): DecimalMark {
  const columnsShowing = (mark: "." | ","): number => {
    const isFraction = (cell: string) => FRACTIONS[mark].test(cell) && !EITHER.test(cell);
    const shows = (cell: string) => cell.includes(mark) && isFraction(withAsciiDigits(cell));
    const width = Math.max(0, ...sample.map((record) => record.length));
    return Array.from({ length: width }, (_, at) => sample.some((record) => shows(record[at] ?? ""))).filter(Boolean)
      .length;
  };
  const [points, commas] = [columnsShowing("."), columnsShowing(",")];
  if (points + commas === 0) return undefined;
  return commas > points || (commas === points && delimiter === ";") ? "," : ".";
}

/** Semicolons come with decimal commas, so there `1.234` may be a thousand and more, unless the file shows its mark. */
export function findAmbiguousPoint(sample: readonly string[][], delimiter: string): string | undefined {
  if (delimiter !== ";" || findDecimalMark(sample, delimiter)) return undefined;
  return sample.flat().find((cell) => cell.includes(".") && EITHER.test(withAsciiDigits(cell)));
}

/** Whether a cell has a comma that could be a decimal mark or could set thousands apart. */
export function isAmbiguous(cell: string, mark: DecimalMark): boolean {
  return mark === undefined && cell.includes(",") && EITHER.test(withAsciiDigits(cell));
}

/** A number with its thousands set apart, as in `1,234.5` or `1.234,5`. */
export function groupedNumber(written: string, mark: DecimalMark): number | undefined {
  const cell = withAsciiDigits(written);
  const decimal = mark ?? (GROUPED["."].test(cell) ? "." : ",");
  if (!GROUPED[decimal].test(cell)) return undefined;
  return Number(cell.replace(/[^\d+-]/g, (character) => (character === decimal ? "." : "")));
}

/** Like `parseNumber`, for a trimmed cell of a file that may use decimal commas. */
export function localNumber(written: string, mark: DecimalMark): number | undefined {
  const cell = withAsciiDigits(written);
  return parseNumber(mark !== "." && FRACTIONS[","].test(cell) ? cell.replace(",", ".") : cell);
}
