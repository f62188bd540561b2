import type { RunOptions } from "../core/run-options.ts";
import { encodeTable } from "../model/encoding.ts";
import type { Model } from "../model/model.ts";
import { type Predictions, predictionsOf } from "../model/predict.ts";
import { predictInSteps } from "../model/predict-in-steps.ts";
import { PHISH_PROFILE } from "../phish/profile.ts";
import { nameFinder } from "../table/column-names.ts";
import { skipIdentifiers } from "../table/left-out.ts";
import { readTable } from "../table/read-table.ts";
import type { Column, Table } from "../table/table.ts";

/** Adds the columns that a model computes for itself, such as a phishing model's features of a URL. */
export async function tableForModel(model: Model, table: Table, options: RunOptions = {}): Promise<Table> {
  if (model.profile !== PHISH_PROFILE) return table;
  return (await import("../phish/url-table.ts")).withPhishFeatures(model, table, options);
}

/** Reads tables as one, with each column typed as the model has it. `label` names a further column to keep. */
export function readTableFor(
  model: Model,
  inputs: string | readonly string[],
  options: RunOptions & { label?: string } = {},
): Promise<Table> {
  const skip = skipIdentifiers([options.label, model.labelling?.column, ...model.columns.map(({ name }) => name)]);
  const find = nameFinder(model.columns.map(({ name }) => name));
  return readTable(inputs, { ...options, skip, text: (name) => model.columns[find(name)]?.categories !== undefined });
}

/** Reads tables as one and predicts each row, in order. */
export async function predictFiles(
  model: Model,
  inputs: string | readonly string[],
  options: RunOptions = {},
): Promise<Predictions> {
  const table = await readTableFor(model, inputs, options);
  const features = encodeTable(model.columns, await tableForModel(model, table, options), options);
  return predictionsOf(model.classes, await predictInSteps(model.predictor, features, model.classes.length, options));
}

/** The columns `prediction` and `score`, and on request `p_CLASS` for each class. */
export function predictionTable({ classes, predicted, scores, probabilities }: Predictions, perClass = false): Table {
  const probabilityColumn = (name: string, at: number): Column => ({
    type: "number",
    name: `p_${name}`,
    values: scores.map((_, row) => probabilities[row * classes.length + at]),
  });
  const columns: Column[] = [
    { type: "text", name: "prediction", codes: predicted, levels: classes },
    { type: "number", name: "score", values: scores },
    ...(perClass ? classes.map(probabilityColumn) : []),
  ];
  return { source: "predictions", rows: predicted.length, columns };
}
