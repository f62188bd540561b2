import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { countCodes, sharedArray } from "../table/arrays.ts";
import { categoryKey, flagAsDigit, parseNumber, spellingKey } from "../table/cells.ts";
import { listNames, nameFinder } from "../table/column-names.ts";
import { asText, columnNames, DASH, dashesAsMissing } from "../table/columns.ts";
import type { Column, Table, TextColumn } from "../table/table.ts";
import { refuseUnreadable } from "../table/unreadable.ts";
import type { ModelColumn } from "./model.ts";
import type { Features } from "./predictor.ts";

/** Text with at least this share of numbers is a quantity with a few stray words, such as service names among ports. */
const QUANTITY_SHARE = 0.9;
/** Among numbers these stand for no value, as `-` does in Zeek's logs. Among words they are categories like any other. */
const PLACEHOLDER = /^([-–—.]+|none|nil|unknown|missing|undefined|\(empty\)|#[\w/]+[!?])$/i;

/** How many rows of a text column hold numbers, placeholders and other words. */
function countKinds({ codes, levels }: TextColumn) {
  const result = { numbers: 0, placeholders: 0, words: 0, examples: [] as string[] };
  countCodes(codes, levels.length).forEach((count, code) => {
    const level = levels[code];
    const kind = parseNumber(level) !== undefined ? "numbers" : PLACEHOLDER.test(level) ? "placeholders" : "words";
    result[kind] += count;
    if (count > 0 && kind !== "numbers") result.examples.push(level);
  });
  return result;
}

/** Decides whether a column is a quantity or a set of categories. */
export function modelColumn(given: Column, source: string): ModelColumn {
  const { name } = given;
  if (given.type === "number") return { name };
  const column = dashesAsMissing(given);
  const { numbers, words, examples } = countKinds(column);
  if (examples.length === 0 || (numbers > 0 && numbers >= (numbers + words) * QUANTITY_SHARE)) return { name };
  const counts = countCodes(column.codes, column.levels.length);
  const present = column.levels.filter((_, code) => counts[code] > 0).sort();
  refuseUnreadable(present, source, name);
  const keyOf = spellingKey(present);
  const spellings = new Map(present.map((level) => [keyOf(level), level]));
  const byKey = new Map([...spellings.values()].map((level) => [categoryKey(level), level]));
  return { name, categories: [...byKey.keys()].sort().map((key) => byKey.get(key) ?? key) };
}

function lookUp(codes: Int32Array, values: Float32Array): Float32Array {
  const result = sharedArray(Float32Array, codes.length);
  for (let row = 0; row < codes.length; row++) result[row] = codes[row] < 0 ? Number.NaN : values[codes[row]];
  return result;
}

function hasInfinity(values: Float32Array): boolean {
  for (let row = 0; row < values.length; row++) if (Math.abs(values[row]) === Infinity) return true;
  return false;
}

/** Shares the table's own array where it can, so a large table is held once. */
function finite(values: Float32Array | Float64Array): Float32Array {
  if (values instanceof Float32Array && !hasInfinity(values)) return values;
  const copy = sharedArray(Float32Array, values.length);
  copy.set(values);
  for (let row = 0; row < copy.length; row++) if (!Number.isFinite(copy[row])) copy[row] = Number.NaN;
  return copy;
}

function encodeQuantity(given: Column, source: string, { onNotice }: RunOptions): Float32Array {
  if (given.type === "number") return finite(given.values);
  const column = { ...given, levels: given.levels.map(flagAsDigit) };
  const { numbers, placeholders, words, examples } = countKinds(column);
  const text = placeholders + words;
  const found = `${source}: column "${column.name}" should hold numbers, but ${text} of its ${numbers + text} values are text (${listNames(examples, 3)})`;
  if (words > numbers + placeholders) throw new InputError(`${found}; check that the header matches the rows`);
  if (text > 0) onNotice?.(`${found}; they count as missing.`);
  return lookUp(column.codes, finite(Float32Array.from(column.levels, (level) => parseNumber(level) ?? Number.NaN)));
}

function encodeCategories(
  column: TextColumn,
  categories: readonly string[],
  source: string,
  { onNotice }: RunOptions,
): Float32Array {
  const codesBy = (key: (text: string) => string) => new Map(categories.map((category, code) => [key(category), code]));
  const flagKey = spellingKey(categories);
  const [codeOf, flagCodeOf] = [codesBy(categoryKey), codesBy(flagKey)];
  const values = Float32Array.from(
    column.levels,
    (level) => codeOf.get(categoryKey(level)) ?? flagCodeOf.get(flagKey(level)) ?? Number.NaN,
  );
  const counts = values.some(Number.isNaN) ? countCodes(column.codes, values.length) : [];
  const unseen = column.levels.filter(
    (level, code) => Number.isNaN(values[code]) && counts[code] > 0 && level !== DASH,
  );
  // Beside categories that are all ASCII, such a value is unseen whatever it lost.
  if (categories.some((category) => /\P{ASCII}/u.test(category))) refuseUnreadable(unseen, source, column.name);
  if (unseen.length > 0) {
    onNotice?.(`Values of "${column.name}" that training never saw count as missing: ${listNames(unseen, 5)}.`);
  }
  return lookUp(column.codes, values);
}

/** For each of a model's columns, its index among `names` under any spelling, or -1. */
export function bindColumns(columns: readonly ModelColumn[], names: readonly string[]): number[] {
  const find = nameFinder(names);
  return columns.map((column) => find(column.name));
}

/** A table's rows as a model with these columns sees them. Columns bind by name; others are ignored. */
export function encodeTable(columns: readonly ModelColumn[], table: Table, options: RunOptions = {}): Features {
  const indices = bindColumns(columns, columnNames(table));
  const absent = columns.filter((_, at) => indices[at] < 0).map((column) => column.name);
  if (absent.length > 0) {
    throw new InputError(
      `${table.source} lacks ${absent.length} of the model's ${columns.length} columns: ${listNames(absent)}; ` +
        "add them, or train without them (--drop)",
    );
  }
  return {
    rows: table.rows,
    columns: columns.map(({ categories }, at) => {
      const column = table.columns[indices[at]];
      return categories
        ? encodeCategories(asText(column), categories, table.source, options)
        : encodeQuantity(column, table.source, options);
    }),
    categoryCounts: columns.map((column) => column.categories?.length ?? 0),
  };
}
