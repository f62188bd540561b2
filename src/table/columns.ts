import { InputError } from "../core/errors.ts";
import { gather, sharedArray } from "./arrays.ts";
import { formatNumber, spellingKey } from "./cells.ts";
import { listNames, nameFinder } from "./column-names.ts";
import type { Column, Table, TextColumn } from "./table.ts";

/** A column with more is an identifier or free text, which training leaves out. */
const MOST_RESPELT_LEVELS = 10_000;

export function columnNames(table: Table): string[] {
  return table.columns.map((column) => column.name);
}

/** Finds a column under any spelling of its name. */
export function findColumn(table: Table, name: string): Column | undefined {
  return table.columns[nameFinder(columnNames(table))(name)];
}

/** Reads numbers from up to `count` rows spread over the table. An absent column reads as undefined. */
export function sampleNumbers(table: Table, count: number): (name: string) => number[] | undefined {
  const length = Math.min(table.rows, count);
  return (name) => {
    const column = findColumn(table, name);
    if (column?.type !== "number") return undefined;
    return Array.from({ length }, (_, at) => column.values[Math.floor((at * table.rows) / length)]);
  };
}

export function requireColumn(table: Table, name: string): Column {
  const column = findColumn(table, name);
  if (column) return column;
  throw new InputError(`${table.source} has no column "${name}"; it has ${listNames(columnNames(table), 100)}`);
}

/** The given rows of a text column, with all of its levels. */
export function textRows(column: TextColumn, rows: ArrayLike<number>): TextColumn {
  return { ...column, codes: gather(column.codes, rows) };
}

/** The given rows of a table, in that order. */
export function tableRows(table: Table, rows: ArrayLike<number>): Table {
  const columns = table.columns.map((column) =>
    column.type === "number" ? { ...column, values: gather(column.values, rows) } : textRows(column, rows),
  );
  const [files, weights] = [table.files && textRows(table.files, rows), table.weights && gather(table.weights, rows)];
  return { ...table, rows: rows.length, columns, files, weights };
}

export function tableColumns(table: Table, names: readonly string[]): Table {
  return { ...table, columns: names.map((name) => requireColumn(table, name)) };
}

/** Gives each distinct value a code, in order of appearance. */
export class Levels<Value = string> {
  readonly values: Value[] = [];
  private readonly codes = new Map<Value, number>();

  constructor(values: Iterable<Value> = []) {
    for (const value of values) this.code(value);
  }

  code(value: Value): number {
    let code = this.codes.get(value);
    if (code === undefined) {
      code = this.values.push(value) - 1;
      this.codes.set(value, code);
    }
    return code;
  }
}

/** A text column from plain values; undefined marks a missing one. */
export function textColumn(name: string, values: ArrayLike<string | undefined>): TextColumn {
  const levels = new Levels();
  const codes = sharedArray(Int32Array, values.length);
  for (let row = 0; row < codes.length; row++) {
    const value = values[row];
    codes[row] = value === undefined ? -1 : levels.code(value);
  }
  return { type: "text", name, codes, levels: levels.values };
}

/** Any column as text: each distinct number becomes a level. */
export function asText(column: Column): TextColumn {
  if (column.type === "text") return column;
  const { name, values } = column;
  const levels = new Levels<number>();
  const codes = sharedArray(Int32Array, values.length);
  for (let row = 0; row < codes.length; row++) codes[row] = Number.isNaN(values[row]) ? -1 : levels.code(values[row]);
  return { type: "text", name, codes, levels: levels.values.map(formatNumber) };
}

/** Gives each level a new name. Levels that get one name merge, and the result's levels are sorted. */
export function renameLevels(column: TextColumn, rename: (level: string, code: number) => string): TextColumn {
  const renamed = column.levels.map(rename);
  const levels = [...new Set(renamed)].sort();
  const codeOf = new Map(levels.map((level, code) => [level, code]));
  const newCodes = Int32Array.from(renamed, (level) => codeOf.get(level) ?? -1);
  const codes = sharedArray(Int32Array, column.codes.length);
  for (let row = 0; row < codes.length; row++) codes[row] = column.codes[row] < 0 ? -1 : newCodes[column.codes[row]];
  return { ...column, codes, levels };
}

/** Zeek's mark for no value, which tables that were converted from its logs keep. */
export const DASH = "-";

/** Beside empty cells a dash is one more spelling of them, which would tell a learner the file that a row came from. */
export function dashesAsMissing(column: TextColumn): TextColumn {
  const dash = column.levels.indexOf(DASH);
  if (dash < 0 || !column.codes.includes(-1)) return column;
  const codes = column.codes.map((code) => (code === dash ? -1 : code - Number(code > dash)));
  return { ...column, codes, levels: column.levels.filter((level) => level !== DASH) };
}

/** A column as a learner sees it, with one level for all spellings of a value. */
export function mergeSpellings(given: Column): Column {
  if (given.type === "number" || given.levels.length > MOST_RESPELT_LEVELS) return given;
  const column = dashesAsMissing(given);
  const keyOf = spellingKey(column.levels);
  return new Set(column.levels.map(keyOf)).size < column.levels.length ? renameLevels(column, keyOf) : column;
}
