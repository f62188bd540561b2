import { countCodes } from "./arrays.ts";
import { columnKey, uniqueNames } from "./column-names.ts";
import type { DataSet } from "./data-sets.ts";
import { unreproducibleColumns } from "./flow-profile.ts";
import { findGiveaways } from "./giveaways.ts";
import { type IdentifierKind, identifierKind } from "./identifiers.ts";
import { oneHotCopies, restatesLabel } from "./label-copies.ts";
import type { LabelledTable } from "./label-rules.ts";
import { isSecondLabel, tableDataSet } from "./labels.ts";
import { MIN_TELLING_ROWS } from "./limits.ts";
import type { Column, NumberColumn, Table, TextColumn } from "./table.ts";

export type LeftOutReason =
  | IdentifierKind
  | "source ports"
  | "second labels"
  | "one-hot copies of the label"
  | "counters"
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

type Labelled = Omit<LabelledTable, "table">;

const SAMPLE_LEVELS = 50;
/** A measured quantity all but surely repeats within this many rows, if it stays within this many times their count. */
const [MIN_SHUFFLED_ROWS, SHUFFLED_REACH] = [300, 5];
/** The share of its steps in which a counter may go back, and the share of errors that it must remove to be a leak. */
const [COUNTER_TURNS, COUNTER_GAIN] = [0.02, 0.3];
const COUNTER_ROWS = 1024;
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
  const isMany = (count: number): boolean => codes.length >= MIN_TELLING_ROWS && count * 2 > codes.length;
  const unrepeated = isMany(levels.length) && isMany(countCodes(codes, levels.length).filter(Boolean).length);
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

/** Whether a quantity all but only rises, or only falls, over rows `step` apart. It may start again with each file. */
function runsOneWay({ values }: NumberColumn, step: number): boolean {
  let [rises, falls] = [0, 0];
  for (let row = step; row < Math.min(values.length, step * COUNTER_ROWS); row += step) {
    if (values[row] > values[row - step]) rises++;
    else if (values[row] < values[row - step]) falls++;
  }
  return rises + falls >= MIN_TELLING_ROWS && Math.min(rises, falls) <= (rises + falls) * COUNTER_TURNS;
}

/** It shows in the first rows or, if it counts slowly, in rows spread over the table. */
function isCounter(column: Column): boolean {
  if (column.type === "text") return false;
  return runsOneWay(column, 1) || runsOneWay(column, Math.ceil(column.values.length / COUNTER_ROWS));
}

/** A counter tells a row's place in the file, which is a leak where the classes lie in stretches. */
function leakingCounters(columns: readonly Column[], { labels, normal }: Labelled): Set<string> {
  return new Set(findGiveaways(columns.filter(isCounter), labels, normal, COUNTER_GAIN).map(({ name }) => name));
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
  labelled: Labelled | undefined,
  { keep = [], drop = [], profile }: ColumnChoice,
): LeftOut[] {
  const [dataSet, unreproducible] = [tableDataSet(table), unreproducibleColumns(table, profile)];
  const [kept, dropped] = [new Set(keep.map(columnKey)), new Set(drop.map(columnKey))];
  const unnamedIndex = findUnnamedIndex(table);
  const label = labelled?.column;
  const others = table.columns.filter((column) => column !== label);
  const copies = labelled && oneHotCopies(others, labelled.labels);
  const counters = labelled && leakingCounters(others, labelled);
  const reasonFor = (name: string, column?: Column): LeftOutReason | undefined => {
    if (dropped.has(columnKey(name))) return "dropped as asked";
    if (kept.has(columnKey(name))) return undefined;
    if (name === unnamedIndex) return "row ids";
    if (copies?.has(name) && !isSecondLabel(name, dataSet)) return "one-hot copies of the label";
    if (column && label && restatesLabel(column, label)) return "second labels";
    return (
      reasonByName(name, unreproducible, dataSet) ??
      (column && (column.type === "text" ? textReason(column) : numberReason(column))) ??
      (counters?.has(name) ? "counters" : undefined)
    );
  };
  return [
    ...(table.skipped ?? []).map((name) => ({ name, reason: reasonFor(name) })),
    ...others.map((column) => ({ name: column.name, reason: reasonFor(column.name, column) })),
  ].filter((entry): entry is LeftOut => entry.reason !== undefined);
}

/** For `readTable`: passes over identifiers that training would leave out, which are costly to hold as text. */
export function skipIdentifiers(wanted: readonly (string | undefined)[]): (name: string) => boolean {
  const keys = new Set(wanted.flatMap((name) => (name === undefined ? [] : columnKey(name))));
  return (name) => identifierKind(name) !== undefined && !keys.has(columnKey(name));
}
