import { InputError } from "../core/errors.ts";
import { deriveSeed } from "../core/random.ts";
import type { RunOptions } from "../core/run-options.ts";
import { DEFAULT_SEED } from "../learn/pipeline.ts";
import type { PreparedTable, PrepareOptions } from "../learn/prepare.ts";
import { repeatGroups, rowsAbsentFrom, rowsUnlike } from "../metrics/splits.ts";
import { encodeTable } from "../model/encoding.ts";
import { featureColumns, featureRows } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { gather } from "../table/arrays.ts";
import { tableRows } from "../table/columns.ts";
import type { Table } from "../table/table.ts";
import { runTest, type TestRun, testOnTable } from "./evaluate-model.ts";
import { attackOrNormal } from "./outcome.ts";
import { type NamedSplit, type Protocol, protocolSplits, splitKeys } from "./protocol.ts";

export interface TrialSummary {
  /** The fold's number, or the family that was left out. */
  readonly name: string;
  /** Counted from 1. */
  readonly repeat: number;
  readonly trainRows: number;
  readonly testRows: number;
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

function splitPlan(table: Table, prepared: PreparedTable, options: TrialOptions): Plan {
  const { data, classes, columns } = prepared;
  const keys = splitKeys(table, prepared, options);
  const copies = repeatGroups(data);
  const trialOf = ({ test: rows, ...split }: NamedSplit) => ({
    ...split,
    trainRows: split.train.length,
    testRows: rows.length,
    seenInTraining: rows.length - rowsUnlike(rows, split.train, copies).length,
    async test(model: Model) {
      const used = model.columns.map((column) => columns.indexOf(column));
      const features = featureRows(featureColumns(data.features, used), rows);
      const run = runTest(model, features, { codes: gather(data.labels, rows), levels: classes });
      // No model can name a family that it never saw, so the question is only whether it is flagged.
      return options.split === "family" ? { ...run, outcome: attackOrNormal(run.outcome) } : run;
    },
  });
  return (seed) => protocolSplits(prepared, options, keys, seed).map(trialOf);
}

function testTablePlan(given: Table, { data, columns }: PreparedTable, options: TrialOptions): Plan {
  if ((options.split ?? options.by ?? options.folds ?? options.testShare) !== undefined) {
    throw new InputError("--test takes the place of a split; leave out --split, --by, --folds and --test-share");
  }
  const fresh = rowsAbsentFrom(encodeTable(columns, given), data.features);
  if (options.dropRepeats && fresh.length === 0) {
    throw new InputError(`every row of ${given.source} repeats a training row; test on another table`);
  }
  const test = options.dropRepeats ? tableRows(given, fresh) : given;
  return () => [
    {
      name: test.source,
      trainRows: data.features.rows,
      testRows: test.rows,
      seenInTraining: test.rows - fresh.length,
      repeatsLeftOut: given.rows - test.rows,
      test: (model, run) => testOnTable(model, test, run),
    },
  ];
}

export function planTrials(table: Table, prepared: PreparedTable, options: TrialOptions): Trial[] {
  const { test, repeats = 1, seed = DEFAULT_SEED } = options;
  if (!Number.isInteger(repeats) || repeats < 1) throw new InputError("repeats must be a whole number from 1");
  if (options.dropRepeats && !test) throw new InputError("--drop-repeats goes with --test");
  const plan = test ? testTablePlan(test, prepared, options) : splitPlan(table, prepared, options);
  return Array.from({ length: repeats }, (_, at) => (at === 0 ? seed : deriveSeed(seed, at))).flatMap((own, at) =>
    plan(own).map((trial) => ({ ...trial, repeat: at + 1, seed: own })),
  );
}
