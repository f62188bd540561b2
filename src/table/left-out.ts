import { columnKey, uniqueNames } from "./column-names.ts";
import type { DataSet } from "./data-sets.ts";
import { unreproducibleColumns } from "./flow-profile.ts";
import { type IdentifierKind, identifierKind } from "./identifiers.ts";
import { isSecondLabel, restatesLabel, tableDataSet } from "./labels.ts";
import type { Column, NumberColumn, Table, TextColumn } from "./table.ts";

export type LeftOutReason =
  | IdentifierKind
  | "source ports"
  | "second labels"
  | "not features of the traffic"
  | "not reproducible by Weir's flow meter"
  | "free text"
  | "dropped as asked";

export interface LeftOut {
  readonly name: string;
  readonly reason: LeftOutReason;
}

export interface ColumnChoice {
  /** Columns to use although they would be left out. */
  keep?: readonly string[];
  /** Further columns to leave out. */
  drop?: readonly string[];
  /** The flow profile that the rows were metered with, where it cannot be recognised. */
  profile?: string;
}

const SAMPLE_LEVELS = 50;
/** A table this short can count upwards or never repeat a word by chance. */
const MIN_TELLING_ROWS = 50;
/** A measured quantity all but surely repeats within this many rows, if it stays within this many times their count. */
const [MIN_SHUFFLED_ROWS, SHUFFLED_REACH] = [300, 5];
const VALUE_PATTERNS: [IdentifierKind, RegExp][] = [
  ["times", /^\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}([ T]\d.*)?$|^\d{1,2}:\d\d:\d\d(\.\d+)?$/],
  ["addresses", /^\d{1,3}(\.\d{1,3}){3}(:\d+)?$|^[\da-f]{0,4}(:[\da-f]{0,4}){2,7}$|^[\da-f]{2}(-[\da-f]{2}){5}$/i],
  [
    "times",
    /^\d?\d:\d\d( ?[ap]m)?$|^\W?(\w{3,9},? )?(\d\d?[ /-])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ /-]+\d/i,
  ],
];
/** The years 2001 to 2049, in seconds since 1970. */
const [EARLIEST, LATEST] = [1e9, 2.5e9];

function textReason({ levels, codes }: TextColumn): LeftOutReason | undefined {
  const sample = levels.slice(0, SAMPLE_LEVELS);
  const mostly = (pattern: RegExp): boolean => sample.filter((level) => pattern.test(level)).length * 2 > sample.length;
  const kind = VALUE_PATTERNS.find(([, pattern]) => mostly(pattern))?.[0];
  const unrepeated = codes.length >= MIN_TELLING_ROWS && levels.length * 2 > codes.length;
  return kind ?? (unrepeated && !mostly(/^[\d.e+-]+$/) ? "free text" : undefined);
}

/** Distinct whole numbers that lie close together: a count of rows that were later shuffled or sampled. */
function isShuffledCount(values: NumberColumn["values"]): boolean {
  if (values.length < MIN_SHUFFLED_ROWS) return false;
  const reach = SHUFFLED_REACH * values.length;
  const seen = new Uint8Array(2 * reach);
  // An index that is out of range, or not whole, reads as undefined.
  return values.every((value) => seen[value - values[0] + reach]++ === 0);
}

function numberReason({ values }: NumberColumn): LeftOutReason | undefined {
  if (values.length < MIN_TELLING_ROWS) return undefined;
  if (values.every((value, row) => value === values[0] + row) || isShuffledCount(values)) return "row ids";
  const isClock = (unit: number): boolean =>
    values.every((value) => value >= EARLIEST * unit && value <= LATEST * unit);
  return [1, 1e3, 1e6, 1e9].some(isClock) ? "times" : undefined;
}

/** pandas and R write their row index first, as the one column that has no name. */
function findUnnamedIndex({ columns }: Table): string | undefined {
  const [first, second] = uniqueNames(["", ""]);
  return columns[0]?.name === first && columns[1]?.name !== second ? first : undefined;
}

function reasonByName(name: string, unreproducible: readonly string[], dataSet?: DataSet): LeftOutReason | undefined {
  const key = columnKey(name);
  const among = (names: readonly string[] = []): boolean => names.some((other) => columnKey(other) === key);
  if (among(dataSet?.notFeatures)) return "not features of the traffic";
  if (among(unreproducible)) return "not reproducible by Weir's flow meter";
  if (isSecondLabel(name, dataSet)) return "second labels";
  // A client's port counts upwards, so it is a clock in disguise.
  return /^(l4|tcp|udp)?(src|s|client)(transport)?port(num|number)?$|^(id)?origp$/.test(key)
    ? "source ports"
    : identifierKind(name);
}

/** The columns, other than the label, that would let a learner score well without learning about attacks. */
export function leftOutColumns(
  table: Table,
  label: Column | undefined,
  { keep = [], drop = [], profile }: ColumnChoice,
): LeftOut[] {
  const [dataSet, unreproducible] = [tableDataSet(table), unreproducibleColumns(table, profile)];
  const [kept, dropped] = [new Set(keep.map(columnKey)), new Set(drop.map(columnKey))];
  const unnamedIndex = findUnnamedIndex(table);
  const reasonFor = (name: string, column?: Column): LeftOutReason | undefined => {
    if (dropped.has(columnKey(name))) return "dropped as asked";
    if (kept.has(columnKey(name))) return undefined;
    if (name === unnamedIndex) return "row ids";
    if (column && label && restatesLabel(column, label)) return "second labels";
    return (
      reasonByName(name, unreproducible, dataSet) ??
      (column && (column.type === "text" ? textReason(column) : numberReason(column)))
    );
  };
  return [
    ...(table.skipped ?? []).map((name) => ({ name, reason: reasonFor(name) })),
    ...table.columns.flatMap((column) =>
      column === label ? [] : { name: column.name, reason: reasonFor(column.name, column) },
    ),
  ].filter((entry): entry is LeftOut => entry.reason !== undefined);
}

/** For `readTable`: passes over identifiers that training would leave out, which are costly to hold as text. */
export function skipIdentifiers(wanted: readonly (string | undefined)[]): (name: string) => boolean {
  const keys = new Set(wanted.flatMap((name) => (name === undefined ? [] : columnKey(name))));
  return (name) => identifierKind(name) !== undefined && !keys.has(columnKey(name));
}
