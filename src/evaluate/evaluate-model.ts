import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import { pacer } from "../core/pacer.ts";
import type { RunOptions } from "../core/run-options.ts";
import { tableForModel } from "../learn/apply.ts";
import type { Interval } from "../metrics/intervals.ts";
import type { Model, Provenance, Threshold } from "../model/model.ts";
import { featuresFor } from "../model/predict.ts";
import { predictInSteps } from "../model/predict-in-steps.ts";
import type { Features } from "../model/predictor.ts";
import { countSeenRows } from "../model/seen-rows.ts";
import type { TableOrigin } from "../model/table-fit.ts";
import { trueClasses } from "../model/truth.ts";
import { textColumn } from "../table/columns.ts";
import { DATA_SETS, type DataSet } from "../table/data-sets.ts";
import type { LabelChoice } from "../table/label-rules.ts";
import { labelFamilies, tableDataSet } from "../table/labels.ts";
import { MAX_CLASSES } from "../table/limits.ts";
import { NORMAL } from "../table/normal-labels.ts";
import type { Sourced, Table, TextColumn } from "../table/table.ts";
import { type Assessment, assess } from "./assessment.ts";
import { type Figures, rowIntervals } from "./figures.ts";
import { ATTACK, attackOrNormal, type Outcome, outcomeOf, regroup } from "./outcome.ts";

/** Test rows may have classes that the model never saw. */
const MAX_TESTED_CLASSES = 4 * MAX_CLASSES;

/** The rules for labels add to those that the model was trained with. */
export interface EvaluateOptions extends LabelChoice, TableOrigin {
  /** Score attack against normal, or by attack family, whatever classes the model has. */
  binary?: boolean;
  families?: boolean;
  /** The limits at which recall is reported. */
  falseAlarmRates?: readonly number[];
}

export interface FeatureImportance {
  readonly name: string;
  readonly share: number;
}

/** Each series that a learner recorded while it trained, such as its loss at each epoch. */
export type TrainingHistory = { readonly [series: string]: readonly number[] };

export interface Evaluation extends Sourced, Assessment {
  readonly dataSet?: string;
  readonly model: Provenance;
  /** The model's own, by which each row got its class. */
  readonly threshold?: Threshold;
  /** At 95% confidence. */
  readonly intervals: Partial<Figures<Interval>>;
  /** What a class is in these scores. */
  readonly scoredBy: "classes" | "families" | "binary";
  /** Test rows whose features occurred in training; absent when the model cannot tell. */
  readonly seenInTraining?: { readonly rows: number; readonly exact: boolean };
  /** Classes of the test rows that the model cannot name. */
  readonly unseenClasses: readonly string[];
  readonly predictSeconds: number;
  /** Largest first; empty when the model cannot say. */
  readonly importances: readonly FeatureImportance[];
  readonly history: TrainingHistory;
}

export interface TestRun {
  readonly outcome: Outcome;
  readonly predictSeconds: number;
}

export function historyOf(model: Model): TrainingHistory {
  return v.parse(v.fallback(v.record(v.string(), v.array(v.number())), {}), model.attachments.history);
}

export function rankImportances(columns: Model["columns"], shares?: ArrayLike<number>): FeatureImportance[] {
  if (!shares) return [];
  return columns.map(({ name }, at) => ({ name, share: shares[at] })).sort((a, b) => b.share - a.share);
}

export async function runTest(
  model: Model,
  features: Features,
  truth: Pick<TextColumn, "codes" | "levels">,
  options: RunOptions,
): Promise<TestRun> {
  const start = performance.now();
  const probabilities = await predictInSteps(model.predictor, features, model.classes.length, options);
  const predictSeconds = (performance.now() - start) / 1000;
  return { outcome: outcomeOf(model, probabilities, truth), predictSeconds };
}

/** Names a class's attack family by the data set that the class came from; undefined if either has no families. */
function familyNamer(model: Model, table: Table): ((name: string) => string) | undefined {
  const tested = tableDataSet(table);
  const trained = DATA_SETS.find(({ name }) => name === model.provenance.dataSet) ?? tested;
  if (!tested?.families || !trained?.families) return undefined;
  const familyIn = (dataSet: DataSet, name: string): string => labelFamilies(textColumn("", [name]), dataSet).levels[0];
  return (name) => familyIn(model.classes.includes(name) ? trained : tested, name);
}

interface Grouping extends Pick<Evaluation, "scoredBy"> {
  readonly outcome: Outcome;
  /** Those of its classes that the model can name. */
  readonly known: readonly string[];
}

function chooseGrouping(model: Model, table: Table, outcome: Outcome, options: EvaluateOptions): Grouping {
  // A hybrid of two classes has a third for anomalies, which no label can match.
  if (options.binary || (model.labelling?.grouping === "binary" && model.classes.length > 2 && model.normalClass)) {
    if (model.normalClass === undefined) {
      throw new InputError("--binary needs a model with a normal class; train it with --normal LABEL");
    }
    return { scoredBy: "binary", outcome: attackOrNormal(outcome), known: [NORMAL, ATTACK] };
  }
  const familyOf = familyNamer(model, table);
  if (options.families && !familyOf) {
    throw new InputError(`${table.source} is not a data set whose attack families Weir knows; leave out --families`);
  }
  // Two data sets spell one attack differently, which is no error of the model's.
  const foreign = model.provenance.dataSet !== undefined && model.provenance.dataSet !== tableDataSet(table)?.name;
  const namesDiffer = foreign && outcome.classes.length > model.classes.length;
  if (!familyOf || !(options.families || namesDiffer)) return { scoredBy: "classes", outcome, known: model.classes };
  return { scoredBy: "families", outcome: regroup(outcome, familyOf), known: model.classes.map(familyOf) };
}

/** Predicts a labelled table and puts both sides into the classes that are to be scored. */
export async function testOnTable(model: Model, given: Table, options: EvaluateOptions) {
  if (given.rows === 0) throw new InputError(`${given.source} has no rows`);
  const { table, classes: truth } = trueClasses(model, given, options);
  const features = featuresFor(model, await tableForModel(model, table, options), options);
  if (truth.levels.length > MAX_TESTED_CLASSES) {
    const found = `column "${truth.name}" has ${truth.levels.length} values`;
    throw new InputError(`${table.source}: ${found}, and the most is ${MAX_TESTED_CLASSES} classes; check --label`);
  }
  const run = await runTest(model, features, truth, options);
  const { scoredBy, outcome, known } = chooseGrouping(model, table, run.outcome, options);
  const unseenClasses = outcome.classes.filter((name) => !known.includes(name));
  if (!outcome.labels.some((label) => known.includes(outcome.classes[label])) && model.normalClass === undefined) {
    throw new InputError(`${table.source}: none of its labels is a class of the model; name the column with --label`);
  }
  return { ...run, outcome, scoredBy, unseenClasses, seenInTraining: countSeenRows(model, features) };
}

/** Scores a model on labelled rows. */
export async function evaluateModel(model: Model, table: Table, options: EvaluateOptions = {}): Promise<Evaluation> {
  const pace = pacer(options.signal);
  const { outcome, ...test } = await testOnTable(model, table, options);
  await pace();
  const assessment = assess(outcome, options.falseAlarmRates);
  await pace();
  return {
    source: table.source,
    sources: table.sources,
    dataSet: tableDataSet(table)?.name,
    model: model.provenance,
    ...test,
    ...assessment,
    threshold: model.threshold,
    intervals: rowIntervals(assessment),
    importances: rankImportances(model.columns, model.predictor.importances),
    history: historyOf(model),
  };
}
