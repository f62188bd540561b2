import { fileNames } from "../model/describe-model.ts";
import { featureColumns } from "../model/features.ts";
import type { Model } from "../model/model.ts";
import { rememberRows } from "../model/seen-rows.ts";
import { SelectedPredictor } from "../model/selected.predictor.ts";
import { findUrlColumn } from "../phish/url-column.ts";
import { nameFinder } from "../table/column-names.ts";
import type { Table } from "../table/table.ts";
import { rareClassAdvice } from "./balance.ts";
import { DEFAULT_LEARNER } from "./learners.ts";
import { chosenLearner, DEFAULT_SEED, type FitOptions, fitPipeline } from "./pipeline.ts";
import { type PreparedTable, type PrepareOptions, prepareTable, readTrainingTable } from "./prepare.ts";
import { resolveSettings } from "./settings.ts";

export interface ModelOptions extends FitOptions {
  /** Whether the model keeps fingerprints of its training rows, so `evaluate` can count repeats. True by default. */
  rememberRows?: boolean;
}

export interface TrainOptions extends PrepareOptions, ModelOptions {}

/** A model fitted with a selection step asks only for the selected columns. */
export async function fitModel(prepared: PreparedTable, options: ModelOptions = {}): Promise<Model> {
  const { data, classes, normalClass, profile, labelling, dataSet, source } = prepared;
  const { select, kernelPca, balance } = options;
  const learner = await chosenLearner(options);
  const provenance = {
    learner: learner.name,
    settings: resolveSettings(learner, options.settings),
    seed: options.seed ?? DEFAULT_SEED,
    rows: data.features.rows,
    sources: fileNames(source),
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
  return { columns, classes, normalClass, profile, labelling, seenRows, predictor, provenance, attachments };
}

/** Fits a model on every row of a labelled table. A table of URLs gives a phishing model. */
export async function trainModel(table: Table, options: TrainOptions = {}): Promise<Model> {
  const urls = findUrlColumn(table);
  if (urls && nameFinder(options.drop ?? [])(urls.name) < 0) {
    return (await import("./phish/train.ts")).trainPhishModel(table, options);
  }
  const prepared = prepareTable(table, options);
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
