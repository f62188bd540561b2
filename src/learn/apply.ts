import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import { featuresFor, type Predictions, type PredictOptions, predictionsOf } from "../model/predict.ts";
import { predictInSteps } from "../model/predict-in-steps.ts";
import { PHISH_PROFILE } from "../phish/profile.ts";
import { nameFinder } from "../table/column-names.ts";
import { tableColumns } from "../table/columns.ts";
import { skipIdentifiers } from "../table/left-out.ts";
import { readTable } from "../table/read-table.ts";
import type { Column, Table } from "../table/table.ts";

const WHOLE_NUMBER = /^(0|-?[1-9]\d{0,14})$/;

/** Adds the columns that a model computes for itself, such as a phishing model's features of a URL. */
export async function tableForModel(model: Model, table: Table, options: RunOptions = {}): Promise<Table> {
  if (model.profile !== PHISH_PROFILE) return table;
  return (await import("../phish/url-table.ts")).withPhishFeatures(model, table, options);
}

export interface ApplyOptions extends PredictOptions {
  /** Columns of the table to copy into the result, such as the addresses or an id. */
  keep?: readonly string[];
}

export interface FilePredictions extends Predictions {
  /** The columns that `keep` named. */
  readonly kept?: readonly Column[];
}

/** Reads tables as one, with each column typed as the model has it. `label` and `keep` name further columns to read. */
export function readTableFor(
  model: Model,
  inputs: string | readonly string[],
  options: RunOptions & { label?: string; keep?: readonly string[] } = {},
): Promise<Table> {
  const { label, keep = [] } = options;
  const names = model.columns.map(({ name }) => name);
  const [find, findKept] = [nameFinder(names), nameFinder(keep)];
  // As numbers, the values to be copied would be rounded.
  const text = (name: string) => model.columns[find(name)]?.categories !== undefined || findKept(name) >= 0;
  return readTable(inputs, {
    ...options,
    skip: skipIdentifiers([label, model.labelling?.column, ...names, ...keep]),
    text,
  });
}

/** Each as it was written: whole numbers as numbers, and anything else as its text. */
export function keptColumns(table: Table, names: readonly string[]): Column[] {
  return tableColumns(table, names).columns.map((column) => {
    if (column.type === "number" || !column.levels.every((level) => WHOLE_NUMBER.test(level))) return column;
    const values = Float64Array.from(column.codes, (code) => Number(column.levels[code]));
    return { type: "number", name: column.name, values };
  });
}

/** Reads tables as one and predicts each row, in order. */
export async function predictFiles(
  model: Model,
  inputs: string | readonly string[],
  options: ApplyOptions = {},
): Promise<FilePredictions> {
  const table = await readTableFor(model, inputs, options);
  const kept = options.keep && keptColumns(table, options.keep);
  const features = featuresFor(model, await tableForModel(model, table, options), options);
  const probabilities = await predictInSteps(model.predictor, features, model.classes.length, options);
  return { ...predictionsOf(model, probabilities), kept };
}

/** Any kept columns, then `prediction` and `score`, and on request `attack_score` and `p_CLASS` for each class. */
export function predictionTable(predictions: FilePredictions, perClass = false, attackScore = false): Table {
  const { classes, predicted, scores, probabilities, attackScores, kept = [] } = predictions;
  if (attackScore && !attackScores) {
    throw new InputError("--attack-score needs a model with a normal class; train it with --normal LABEL");
  }
  const probabilityColumn = (name: string, at: number): Column => ({
    type: "number",
    name: `p_${name}`,
    values: scores.map((_, row) => probabilities[row * classes.length + at]),
  });
  const columns: Column[] = [
    ...kept,
    { type: "text", name: "prediction", codes: predicted, levels: classes },
    { type: "number", name: "score", values: scores },
    ...(attackScore && attackScores ? [{ type: "number", name: "attack_score", values: attackScores } as const] : []),
    ...(perClass ? classes.map(probabilityColumn) : []),
  ];
  return { source: "predictions", rows: predicted.length, columns };
}
