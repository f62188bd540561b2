import { InputError } from "../core/errors.ts";
import { deriveSeed } from "../core/random.ts";
import type { RunOptions } from "../core/run-options.ts";
import { DEFAULT_SEED } from "../learn/pipeline.ts";
import type { PreparedTable, PrepareOptions } from "../learn/prepare.ts";
import { repeatGroups, rowsAbsentFrom, rowsUnlike } from "../metrics/splits.ts";
import { fileNames } from "../model/describe-model.ts";
import { encodeTable } from "../model/encoding.ts";
import { featureColumns, featureRows } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { trueClasses } from "../model/truth.ts";
import { countCodes, gather } from "../table/arrays.ts";
import { listNames } from "../table/column-names.ts";
import { tableRows } from "../table/columns.ts";
import type { Table } from "../table/table.ts";
import { runTest, type TestRun, testOnTable } from "./evaluate-model.ts";
import { type NamedSplit, type Protocol, protocolSplits, splitKeys } from "./protocol.ts";

export interface TrialSummary {
  /** The fold's number, or the family that was left out. */
  readonly name: string;
  /** Counted from 1. */
  readonly repeat: number;
  readonly trainRows: number;
  readonly testRows: number;
  /** How many of those are attacks, where there is a normal class and the table is split. */
  readonly testAttacks?: number;
  /** When a family is left out: how many of the test rows are its own. */
  readonly familyRows?: number;
  /** Test rows whose features also occur among the training rows. */
  readonly seenInTraining: number;
  /** Rows that were used on neither side, to keep copies of a row from standing on both. */
  readonly repeatsLeftOut: number;
}

/** One fit and its test, the same for every learner. */
export interface Trial extends TrialSummary {
  readonly seed: number;
  /** All rows when absent. */
  readonly train?: Int32Array;
  test(model: Model, options: RunOptions): Promise<TestRun>;
}

type TrialOptions = Protocol &
  PrepareOptions & { test?: Table; dropRepeats?: boolean; repeats?: number; seed?: number };
type Plan = (seed: number) => Omit<Trial, "repeat" | "seed">[];

const NOTABLE_COPIES = 20;

/** Says why folds will disagree when most of a class is copies of one row, which all go to one fold. */
function noteDominantRows({ data, classes }: PreparedTable, copies: Int32Array, { onNotice }: RunOptions): void {
  const { labels, classCount } = data;
  const classRows = countCodes(labels, classCount);
  const groupRows = new Int32Array(copies.length);
  const groupLabels = new Int32Array(copies.length);
  const largest = new Int32Array(classCount);
  for (let row = 0; row < labels.length; row++) {
    const [group, label] = [copies[row], labels[row]];
    if (groupRows[group] === 0) groupLabels[group] = label;
    if (groupLabels[group] === label) largest[label] = Math.max(largest[label], ++groupRows[group]);
  }
  const dominated = classes.filter((_, label) => largest[label] > Math.max(NOTABLE_COPIES, classRows[label] / 2));
  if (dominated.length === 0) return;
  onNotice?.(
    `Over half of ${listNames(dominated, 5)} is copies of one row, which stay in one fold, so folds can differ widely.`,
  );
}

function splitPlan(prepared: PreparedTable, options: TrialOptions): Plan {
  const { data, classes, columns } = prepared;
  const keys = splitKeys(prepared, options);
  const copies = repeatGroups(data);
  if ((options.split ?? "stratified") === "stratified") noteDominantRows(prepared, copies, options);
  const trialOf = ({ test: rows, ...split }: NamedSplit) => ({
    ...split,
    trainRows: split.train.length,
    testRows: rows.length,
    testAttacks:
      data.normalClass === undefined ? undefined : rows.filter((row) => data.labels[row] !== data.normalClass).length,
    seenInTraining: rows.length - rowsUnlike(rows, split.train, copies).length,
    async test(model: Model, testing: RunOptions) {
      const used = model.columns.map((column) => columns.indexOf(column));
      const features = featureRows(featureColumns(data.features, used), rows);
      return runTest(model, features, { codes: gather(data.labels, rows), levels: classes }, testing);
    },
  });
  return (seed) => protocolSplits(prepared, options, keys, seed).map(trialOf);
}

function testTablePlan(whole: Table, prepared: PreparedTable, options: TrialOptions): Plan {
  const { data, columns } = prepared;
  if ((options.split ?? options.by ?? options.folds ?? options.testShare) !== undefined) {
    throw new InputError("--test takes the place of a split; leave out --split, --by, --folds and --test-share");
  }
  const { table: given } = trueClasses(prepared, whole);
  const fresh = rowsAbsentFrom(encodeTable(columns, given), data.features);
  if (options.dropRepeats && fresh.length === 0) {
    throw new InputError(`every row of ${given.source} repeats a training row; test on another table`);
  }
  const test = options.dropRepeats ? tableRows(given, fresh) : given;
  return () => [
    {
      name: fileNames(test).join(", "),
      trainRows: data.features.rows,
      testRows: test.rows,
      seenInTraining: test.rows - fresh.length,
      repeatsLeftOut: given.rows - test.rows,
      test: (model, run) => testOnTable(model, test, { ...run, profile: options.profile }),
    },
  ];
}

export function planTrials(prepared: PreparedTable, options: TrialOptions): Trial[] {
  const { test, repeats = 1, seed = DEFAULT_SEED } = options;
  if (!Number.isInteger(repeats) || repeats < 1) throw new InputError("repeats must be a whole number from 1");
  if (options.dropRepeats && !test) throw new InputError("--drop-repeats goes with --test");
  const plan = test ? testTablePlan(test, prepared, options) : splitPlan(prepared, options);
  return Array.from({ length: repeats }, (_, at) => (at === 0 ? seed : deriveSeed(seed, at))).flatMap((own, at) =>
    plan(own).map((trial) => ({ ...trial, repeat: at + 1, seed: own })),
  );
}
