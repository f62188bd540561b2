import { countCodes, joined, rowIndices, rowsWhere } from "./arrays.ts";
import { mergeSpellings } from "./columns.ts";
import { LeakTest, type Predictability } from "./leaks.ts";
import { MAX_CLASSES } from "./limits.ts";
import type { Column, TextColumn } from "./table.ts";

export interface Giveaway extends Predictability {
  readonly name: string;
  readonly target: "label" | "attack";
}

/** A column gives the label away if it alone removes this share of the errors of always guessing the largest class. */
const GIVEAWAY_GAIN = 0.9;
const SAMPLE_ROWS = 20_000;
/** A first look at few rows rules out nearly every column, at a fortieth of the cost. */
const [GLANCE_ROWS, GLANCE_GAIN] = [512, 0.6];

/** A few rows would not show most of its values twice. */
const hasManyLevels = (column: Column): boolean => column.type === "text" && column.levels.length > GLANCE_ROWS / 8;

function spread(rows: Int32Array, most: number): Int32Array {
  const step = Math.max(1, rows.length / most);
  return new Int32Array(Math.min(rows.length, most)).map((_, at) => rows[Math.floor(at * step)]);
}

/** Columns that alone predict the label, or whether a row is an attack, on rows held out. */
export function findGiveaways(
  columns: readonly Column[],
  { codes, levels }: TextColumn,
  normal?: string,
  gain = GIVEAWAY_GAIN,
): Giveaway[] {
  if (levels.length < 2 || levels.length > MAX_CLASSES || columns.length === 0) return [];
  const normalCode = levels.indexOf(normal ?? "");
  const labellings = normalCode < 0 ? [codes] : [codes, codes.map((code) => (code === normalCode ? 0 : 1))];
  const testOn = (rows: Int32Array) => new LeakTest(labellings, levels.length, rows);
  const gains = (least: number) => (result: Predictability) =>
    result.baseline < 1 && result.accuracy - result.baseline >= least * (1 - result.baseline);
  // Half of the glance falls on the largest class and half on the rest, however rare those are.
  const counts = countCodes(codes, levels.length);
  const largest = counts.indexOf(Math.max(...counts));
  const sides = [true, false].map((inside) => rowsWhere(codes.length, (row) => (codes[row] === largest) === inside));
  const halves = sides.map((rows) => spread(rows, GLANCE_ROWS / 2));
  const glance = testOn(joined(Int32Array, halves));
  const suspects = columns.filter(
    (column) => hasManyLevels(column) || glance.score(column).some(gains(Math.min(gain, GLANCE_GAIN))),
  );
  const test = testOn(spread(rowIndices(codes.length), SAMPLE_ROWS));
  return suspects.flatMap((column) => {
    const results = test.score(mergeSpellings(column));
    const at = results.findIndex(gains(gain));
    return at < 0 ? [] : { name: column.name, target: at === 0 ? "label" : "attack", ...results[at] };
  });
}
