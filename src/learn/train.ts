import { type FlowTimeouts, timeoutsOf } from "../core/flow-timeouts.ts";
import { fileNames } from "../model/describe-model.ts";
import { featureColumns } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { rememberRows } from "../model/seen-rows.ts";
import { SelectedPredictor } from "../model/selected.predictor.ts";
import { findUrlColumn } from "../phish/url-column.ts";
import { nameFinder } from "../table/column-names.ts";
import { labelTable, rulesOf } from "../table/label-rules.ts";
import type { Table } from "../table/table.ts";
import { normalRowsOf, withAnomalyClass, withNormalLabels } from "./anomaly/anomaly-class.ts";
import { rareClassAdvice } from "./balance.ts";
import type { Learner } from "./learner.ts";
import { DEFAULT_LEARNER } from "./learners.ts";
import { chosenLearner, DEFAULT_SEED, type FitOptions, fitPipeline } from "./pipeline.ts";
import { type PreparedTable, type PrepareOptions, prepareRows, readTrainingTable } from "./prepare.ts";
import { resolveSettings } from "./settings.ts";
import { fitThreshold, holdOutNormalRows } from "./threshold.ts";

/** Timeouts are only recorded: they are those that the rows were metered with. */
export interface ModelOptions extends FitOptions, FlowTimeouts {
  /** Whether the model keeps fingerprints of its training rows, so `evaluate` can count repeats. True by default. */
  rememberRows?: boolean;
  /** Holds some normal rows out of training, and stores the threshold that flags this share of them. */
  falseAlarmRate?: number;
}

export interface TrainOptions extends PrepareOptions, ModelOptions {}

/** The rows that the learner gets, and those on which its threshold is fitted. */
function chooseRows(prepared: PreparedTable, { anomalies }: Learner, options: ModelOptions) {
  const { falseAlarmRate, seed = DEFAULT_SEED, select } = options;
  const data = anomalies === "only" && select === undefined ? normalRowsOf(prepared) : prepared.data;
  return falseAlarmRate === undefined ? { training: data } : holdOutNormalRows(data, falseAlarmRate, seed);
}

/** A model fitted with a selection step asks only for the selected columns. */
export async function fitModel(given: PreparedTable, options: ModelOptions = {}): Promise<Model> {
  const { select, kernelPca, balance, falseAlarmRate } = options;
  const learner = await chosenLearner(options);
  const prepared = withAnomalyClass(given, learner);
  const { classes, normalClass, profile, units, labelling, dataSet } = prepared;
  const timeouts = timeoutsOf(options);
  const rows = chooseRows(prepared, learner, options);
  const data = rows.training;
  const provenance = {
    learner: learner.name,
    settings: resolveSettings(learner, options.settings),
    seed: options.seed ?? DEFAULT_SEED,
    rows: data.features.rows,
    sources: fileNames(prepared),
    steps: { select, kernelPca, balance },
    dataSet,
  };
  const history: { [series: string]: number[] } = {};
  const record = (series: string, value: number): void => {
    history[series] ??= [];
    if (Number.isFinite(value)) history[series].push(value);
    options.record?.(series, value);
  };
  const fitted = await fitPipeline(data, { ...options, record });
  const { selected, inner: predictor } =
    fitted instanceof SelectedPredictor ? fitted : { selected: [...prepared.columns.keys()], inner: fitted };
  const columns = selected.map((index) => prepared.columns[index]);
  const seenRows = options.rememberRows === false ? undefined : rememberRows(featureColumns(data.features, selected));
  const attachments: Model["attachments"] = Object.keys(history).length > 0 ? { history } : {};
  const threshold =
    "validation" in rows && falseAlarmRate ? await fitThreshold(fitted, rows, falseAlarmRate, options) : undefined;
  const described = { columns, classes, normalClass, profile, units, labelling };
  return { ...described, timeouts, threshold, seenRows, predictor, provenance, attachments };
}

/** The phishing trainer reads a label column as it stands. */
async function trainOnUrls(whole: Table, options: TrainOptions): Promise<Model> {
  const { table, column, labels, normal } = labelTable(whole, options);
  const columns = [...table.columns.filter((other) => other !== column), labels];
  const { trainPhishModel } = await import("./phish/train.ts");
  const model = await trainPhishModel({ ...table, columns }, { ...options, label: labels.name, normal });
  return { ...model, labelling: model.labelling && { ...model.labelling, rules: rulesOf(options) } };
}

/** Fits a model on the rows of a labelled table. A table of URLs gives a phishing model. */
export async function trainModel(table: Table, options: TrainOptions = {}): Promise<Model> {
  const urls = findUrlColumn(table);
  if (urls && nameFinder(options.drop ?? [])(urls.name) < 0) return trainOnUrls(table, options);
  const normalOnly = (await chosenLearner(options)).anomalies === "only";
  const prepared = prepareRows(normalOnly ? withNormalLabels(table, options) : table, options, normalOnly);
  const isPlain = options.balance === undefined && (options.learner ?? DEFAULT_LEARNER) === DEFAULT_LEARNER;
  const advice = isPlain && rareClassAdvice(prepared.data, prepared.classes);
  if (advice) options.onNotice?.(advice);
  return fitModel(prepared, options);
}

/** Reads tables as one and fits a model on every row. A wrong setting is refused before anything is read. */
export async function trainFiles(inputs: string | readonly string[], options: TrainOptions = {}): Promise<Model> {
  if (options.learner !== undefined) resolveSettings(await chosenLearner(options), options.settings);
  if (options.select !== undefined) (await import("./selection/methods.ts")).parseSelection(options.select);
  return trainModel(await readTrainingTable(inputs, options), options);
}
