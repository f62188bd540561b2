import { InputError } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import {
  type ApplyOptions,
  type FilePredictions,
  keptColumns,
  predictionTable,
  tableForModel,
} from "../learn/apply.ts";
import { featureRows } from "../model/features.ts";
import type { Model, Provenance } from "../model/model.ts";
import { featuresFor, predictionsOf } from "../model/predict.ts";
import { explainerOf, explainInSteps, predictInSteps } from "../model/predict-in-steps.ts";
import type { Explainer, Features } from "../model/predictor.ts";
import { rowIndices, rowsWhere } from "../table/arrays.ts";
import { listNames, uniqueNames } from "../table/column-names.ts";
import { tableRows } from "../table/columns.ts";
import { matchesLabel } from "../table/label-key.ts";
import type { Column, NumberColumn, Sourced, Table } from "../table/table.ts";

export const DEFAULT_ORDERS = 16;

export interface ExplainOptions extends ApplyOptions {
  /** The class to explain in every row. By default it is the attack class of two, or else each row's prediction. */
  class?: string;
  /** Explain only a random sample of this many rows. */
  rows?: number;
  /** For a model with no exact method: how many orders of the columns its estimate averages over. */
  orders?: number;
}

export interface Explanation extends Sourced, Pick<Explainer, "method" | "unit"> {
  readonly model: Provenance;
  /** The rows that were explained, by their places in the table, and as the model sees them. */
  readonly rows: Int32Array;
  readonly features: Features;
  readonly predictions: FilePredictions;
  /** For each row, the index of the class that is explained. */
  readonly explained: Int32Array;
  /** A row's base and contributions add up to the model's output for that class. */
  readonly bases: Float32Array;
  /** One for each of the model's columns. */
  readonly contributions: readonly NumberColumn[];
}

function chosenClass({ classes, normalClass }: Model, name?: string): number | undefined {
  if (name === undefined) return classes.length === 2 ? Number(classes[1] !== normalClass) : undefined;
  const index = classes.findIndex((other) => matchesLabel(name, other));
  if (index < 0)
    throw new InputError(`the model has no class "${name}"; --class takes one of ${listNames(classes, 40)}`);
  return index;
}

/** How much each column moved the model's output for each row. */
export async function explainModel(model: Model, whole: Table, options: ExplainOptions = {}): Promise<Explanation> {
  const { rows: most = whole.rows, orders = DEFAULT_ORDERS, keep } = options;
  if (whole.rows === 0) throw new InputError(`${whole.source} has no rows`);
  if (![most, orders].every((count) => Number.isInteger(count) && count > 0)) {
    throw new InputError("rows and orders must be whole numbers from 1");
  }
  const [{ predictor, classes }, fixed] = [model, chosenClass(model, options.class)];
  const all = rowIndices(whole.rows);
  const rows = most < whole.rows ? new Random(1).shuffle(all).slice(0, most).sort() : all;
  const table = rows === all ? whole : tableRows(whole, rows);
  const kept = keep && keptColumns(table, keep);
  const features = featuresFor(model, await tableForModel(model, table, options), options);
  const predictions = predictionsOf(model, await predictInSteps(predictor, features, classes.length, options));
  const explained = fixed === undefined ? predictions.predicted : new Int32Array(rows.length).fill(fixed);

  const columns = Array.from({ length: model.columns.length + 1 }, () => new Float32Array(rows.length));
  for (const classIndex of new Set(explained)) {
    const own = rowsWhere(rows.length, (row) => explained[row] === classIndex);
    const part = own.length < rows.length ? featureRows(features, own) : features;
    const values = await explainInSteps(predictor, part, classes.length, { classIndex, orders }, options);
    for (const [at, column] of columns.entries()) {
      for (let row = 0; row < own.length; row++) column[own[row]] = values[row * columns.length + at];
    }
  }
  const { method, unit } = explainerOf(predictor, classes.length, orders);
  return {
    source: whole.source,
    sources: whole.sources,
    model: model.provenance,
    method,
    unit,
    rows,
    features,
    predictions: { ...predictions, kept },
    explained,
    bases: columns[columns.length - 1],
    contributions: model.columns.map(({ name }, at) => ({ type: "number", name, values: columns[at] })),
  };
}

/** One row for each explained row: its number from 1, its prediction, the class explained, and the contributions. */
export function explanationTable({ rows, predictions, explained, bases, contributions }: Explanation): Table {
  const { kept = [], ...rest } = predictions;
  const own: Column[] = [
    { type: "number", name: "row", values: Float64Array.from(rows, (row) => row + 1) },
    ...predictionTable(rest).columns,
    { type: "text", name: "class", codes: explained, levels: predictions.classes },
    { type: "number", name: "base", values: bases },
  ];
  // A kept column may be one of the model's, and the contribution is the one that must keep the plain name.
  const columns = [...own, ...contributions, ...kept];
  const names = uniqueNames(columns.map(({ name }) => name));
  return {
    source: "explanation",
    rows: rows.length,
    columns: columns.map((column, at) => ({ ...column, name: names[at] })),
  };
}
