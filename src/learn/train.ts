import type { Model } from "../model/model.ts";
import type { Table } from "../table/table.ts";
import { chosenLearner, DEFAULT_SEED, type FitOptions, fitPipeline } from "./pipeline.ts";
import { type PreparedTable, type PrepareOptions, prepareTable } from "./prepare.ts";
import { resolveSettings } from "./settings.ts";

export interface ModelOptions extends FitOptions {
  /** Whether the model keeps fingerprints of its training rows, so `evaluate` can count repeats. True by default. */
  rememberRows?: boolean;
}

export interface TrainOptions extends PrepareOptions, ModelOptions {}

export async function fitModel(prepared: PreparedTable, options: ModelOptions = {}): Promise<Model> {
  const { data, columns, classes, normalClass, profile, labelling, dataSet, source } = prepared;
  const learner = await chosenLearner(options);
  const provenance = {
    learner: learner.name,
    settings: resolveSettings(learner, options.settings),
    seed: options.seed ?? DEFAULT_SEED,
    rows: data.features.rows,
    sources: [source],
    dataSet,
  };
  const predictor = await fitPipeline(data, options);
  return { columns, classes, normalClass, profile, labelling, predictor, provenance, attachments: {} };
}

/** Fits a model on every row of a labelled table. */
export async function trainModel(table: Table, options: TrainOptions = {}): Promise<Model> {
  return fitModel(prepareTable(table, options), options);
}
