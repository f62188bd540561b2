import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { PreparedTable } from "../learn/prepare.ts";
import {
  foldSplits,
  holdoutSplit,
  repeatGroups,
  rowsUnlike,
  SPLIT_MODES,
  type Split,
  type SplitOptions,
} from "../metrics/splits.ts";
import { rowIndices } from "../table/arrays.ts";
import { asText, requireColumn } from "../table/columns.ts";
import { identifierKind } from "../table/identifiers.ts";
import type { Table } from "../table/table.ts";
import { rowTimes } from "./row-times.ts";

export const PROTOCOL_SPLITS = [...SPLIT_MODES, "family"] as const;
export const DEFAULT_FOLDS = 5;

/** How a table is parted into training and test rows. */
export interface Protocol {
  /** A `SplitMode`, or `family` to leave out one attack family at a time. */
  split?: (typeof PROTOCOL_SPLITS)[number];
  /** The column that holds each row's time or group. */
  by?: string;
  folds?: number;
  /** One split with this share of test rows, in place of folds. */
  testShare?: number;
}

export interface NamedSplit extends Split {
  /** The fold's number, or the family that is left out. */
  readonly name: string;
  readonly familyRows?: number;
}

/** Each row's time or group, for the splits that need one. */
export function splitKeys(table: Table, { dataSet }: PreparedTable, options: Protocol & RunOptions) {
  const { split, by, onNotice } = options;
  const named = by === undefined ? undefined : requireColumn(table, by);
  if (split === "grouped") {
    if (!named) throw new InputError("a grouped split needs --by COLUMN, such as the source address");
    return asText(named).codes;
  }
  if (split !== "time") {
    if (named) throw new InputError("--by goes with --split time or --split grouped");
    return undefined;
  }
  const column = named ?? table.columns.find(({ name }) => identifierKind(name) === "times");
  if (!named) onNotice?.(`Time is taken from ${column ? `"${column.name}"` : "the rows' order"}; --by names a column.`);
  return column && rowTimes(column, table.source, dataSet);
}

/** Each split tests all rows of one family beside a share of the normal rows, and trains on rows unlike those. */
function familySplits({ data, families, source }: PreparedTable, seed: number): NamedSplit[] {
  const { labels, normalClass } = data;
  if (normalClass === undefined) throw new InputError(`${source}: --split family needs a normal class; use --normal`);
  const all = rowIndices(labels.length);
  const attacks = [...new Set(families.codes.filter((_, row) => labels[row] !== normalClass))].sort((a, b) => a - b);
  if (attacks.length < 2) throw new InputError(`${source}: --split family needs rows of two or more attack families`);
  const copies = repeatGroups(data);
  const folds = foldSplits(data, Math.max(DEFAULT_FOLDS, attacks.length), { seed });
  return attacks.map((family, at) => {
    const normals = new Set(folds[at].test);
    const isTested = (row: number) => (labels[row] === normalClass ? normals.has(row) : families.codes[row] === family);
    const test = all.filter(isTested);
    const train = rowsUnlike(all, test, copies);
    const familyRows = test.filter((row) => labels[row] !== normalClass).length;
    return {
      name: families.levels[family],
      familyRows,
      train,
      test,
      repeatsLeftOut: all.length - test.length - train.length,
    };
  });
}

function plainSplits({ data }: PreparedTable, protocol: Protocol, options: SplitOptions): NamedSplit[] {
  const { folds = DEFAULT_FOLDS, testShare } = protocol;
  const splits = testShare === undefined ? foldSplits(data, folds, options) : [holdoutSplit(data, testShare, options)];
  return splits.map((split, at) => ({ name: `fold ${at + 1}`, ...split }));
}

export function protocolSplits(
  prepared: PreparedTable,
  protocol: Protocol,
  keys: SplitOptions["keys"],
  seed: number,
): NamedSplit[] {
  const { split: mode, folds, testShare } = protocol;
  if (mode === "family" && (folds ?? testShare) !== undefined) {
    throw new InputError("--split family makes one split for each family; leave out --folds and --test-share");
  }
  const splits =
    mode === "family" ? familySplits(prepared, seed) : plainSplits(prepared, protocol, { mode, keys, seed });
  const empty = splits.find(({ train, test }) => train.length === 0 || test.length === 0);
  if (!empty) return splits;
  const units = mode === "time" ? "rows or times" : mode === "grouped" ? "rows or groups" : "rows";
  throw new InputError(`${prepared.source} has too few distinct ${units} to fill ${empty.name}; use fewer folds`);
}
