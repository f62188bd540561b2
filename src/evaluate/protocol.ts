import { basename, dirname, join } from "node:path";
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
import { gather, rowIndices } from "../table/arrays.ts";
import { asText, requireColumn } from "../table/columns.ts";
import { identifierKind } from "../table/identifiers.ts";
import type { Column, Table } from "../table/table.ts";
import { fileTimes } from "./file-times.ts";
import { rowTimes } from "./row-times.ts";

export const PROTOCOL_SPLITS = [...SPLIT_MODES, "order", "file", "family"] as const;
export const DEFAULT_FOLDS = 5;
/** Up to this many files are a fold each, and up to this many are named in a fold's name. */
const [MOST_FILE_FOLDS, NAMED_FILES] = [20, 2];

/** How a table is parted into training and test rows. */
export interface Protocol {
  /** A `SplitMode`; `order`, which takes the rows' order for time; or `file` or `family`, to leave out one at a time. */
  split?: (typeof PROTOCOL_SPLITS)[number];
  /** The column that holds each row's time or group. */
  by?: string;
  folds?: number;
  /** One split with this share of test rows, in place of folds. */
  testShare?: number;
}

export interface NamedSplit extends Split {
  /** The fold's number, or the family or file that is left out. */
  readonly name: string;
  readonly familyRows?: number;
}

/** Whether a split deals out rows at random, so that its folds are alike unless copies get in the way. */
export const isShuffled = (split: Protocol["split"]): boolean => split === "stratified" || split === "random";

type Keys = SplitOptions["keys"];

function timeKeys(
  { table, dataSet, leftOut = [] }: PreparedTable,
  named: Column | undefined,
  { onNotice }: RunOptions,
) {
  const isTime = (name: string) => leftOut.some((column) => column.name === name && column.reason === "times");
  const column =
    named ??
    table.columns.find(({ name }) => identifierKind(name) === "times") ??
    table.columns.find(({ name }) => isTime(name));
  const times = column ? rowTimes(column, table.source, dataSet) : fileTimes(table);
  if (!times) {
    throw new InputError(
      `${table.source} has no column of times, and no dates in its files' names; name a column with --by, or use ` +
        "--split order if the rows are in order of time",
    );
  }
  if (!named)
    onNotice?.(`Time is taken from ${column ? `"${column.name}"` : "the files' names"}; --by names a column.`);
  return times;
}

/** Each row's time or group, for the splits that need one. */
export function splitKeys(prepared: PreparedTable, options: Protocol & RunOptions): Keys {
  const [{ split, by }, { table }] = [options, prepared];
  const named = by === undefined ? undefined : requireColumn(table, by);
  if (split === "time") return timeKeys(prepared, named, options);
  if (split === "grouped") {
    if (!named) throw new InputError("a grouped split needs --by COLUMN, such as the source address");
    return asText(named).codes;
  }
  if (named) throw new InputError("--by goes with --split time or --split grouped");
  if (split !== "file") return undefined;
  if (!table.files || new Set(table.files.codes).size < 2) throw new InputError("--split file needs two or more files");
  return table.files.codes;
}

/** The names of the files that some rows came from, without the folders that all files share. */
function filesOf({ files }: Table, rows: Int32Array): string[] {
  const paths = files?.levels ?? [];
  const short = paths.map((path) => basename(path));
  const names =
    new Set(short).size === paths.length ? short : paths.map((path) => join(basename(dirname(path)), basename(path)));
  return files ? [...new Set(gather(files.codes, rows))].map((file) => names[file]) : [];
}

/** Each split tests the rows of one file that repeat no row of another. */
function fileSplits({ data, table }: PreparedTable, files: ArrayLike<number>): NamedSplit[] {
  const [all, copies] = [rowIndices(files.length), repeatGroups(data)];
  return [...new Set(Array.from(files))].map((file) => {
    const [own, train] = [true, false].map((inside) => all.filter((row) => (files[row] === file) === inside));
    const test = rowsUnlike(own, train, copies);
    return { name: filesOf(table, own)[0], train, test, repeatsLeftOut: own.length - test.length };
  });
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

const isEmpty = ({ train, test }: Split): boolean => train.length === 0 || test.length === 0;

function plainSplits({ data, table }: PreparedTable, protocol: Protocol, options: SplitOptions): NamedSplit[] {
  const { folds = DEFAULT_FOLDS, testShare } = protocol;
  const splits = testShare === undefined ? foldSplits(data, folds, options) : [holdoutSplit(data, testShare, options)];
  // Times that are only days give as many folds as they can, unless a number was asked for.
  const lenient = protocol.split === "time" && protocol.folds === undefined && !splits.every(isEmpty);
  const namesFiles = (options.mode === "time" || protocol.split === "file") && (table.files?.levels.length ?? 0) > 1;
  return (lenient ? splits.filter((split) => !isEmpty(split)) : splits).map((split, at) => {
    const files = namesFiles ? filesOf(table, split.test) : [];
    const listed = files.length > 0 && files.length <= NAMED_FILES ? `: ${files.join(", ")}` : "";
    return { name: `fold ${at + 1}${listed}`, ...split };
  });
}

function chooseSplits(prepared: PreparedTable, protocol: Protocol, keys: Keys, seed: number): NamedSplit[] {
  const { split, folds, testShare } = protocol;
  const counted = (folds ?? testShare) !== undefined;
  if (split === "family") {
    if (!counted) return familySplits(prepared, seed);
    throw new InputError("--split family makes one split for each family; leave out --folds and --test-share");
  }
  const fewFiles = (prepared.table.files?.levels.length ?? 0) <= MOST_FILE_FOLDS;
  if (split === "file" && keys && fewFiles && !counted) return fileSplits(prepared, keys);
  const mode = split === "file" ? "grouped" : split === "order" ? "time" : split;
  return plainSplits(prepared, protocol, { mode, keys, seed });
}

export function protocolSplits(prepared: PreparedTable, protocol: Protocol, keys: Keys, seed: number): NamedSplit[] {
  const splits = chooseSplits(prepared, protocol, keys, seed);
  const empty = splits.find(isEmpty);
  if (!empty) return splits;
  const keyNames: { [split: string]: string } = { time: "times", grouped: "groups", file: "files" };
  const units = keys ? `rows or ${keyNames[`${protocol.split}`]}` : "rows";
  const remedy = protocol.split === undefined ? "use fewer folds, or --split random" : "use fewer folds";
  throw new InputError(`${prepared.source} has too few distinct ${units} to fill ${empty.name}; ${remedy}`);
}
