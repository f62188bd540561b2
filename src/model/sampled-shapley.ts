import { Random } from "../core/random.ts";
import { rowIndices } from "../table/arrays.ts";
import type { Explainer, Features, Predictor } from "./predictor.ts";

/** Cells of the rows that are predicted together. */
const BATCH_CELLS = 2 ** 21;
const SEED = 1;

/** Each feature's turn in each order. Every second order is the one before it reversed, which cancels pairs' effects. */
function drawTurns(features: number, orders: number): Int32Array[] {
  const random = new Random(SEED);
  return Array.from({ length: Math.ceil(orders / 2) }, () => random.shuffle(rowIndices(features)))
    .flatMap((turns) => [turns, turns.map((turn) => features - 1 - turn)])
    .slice(0, orders);
}

/**
 * Shapley values of any predictor, estimated from a few orders in which a row's values replace missing ones. Every
 * learner knows what to assume of a missing value, so this needs no other rows, and the parts always add up.
 */
export function sampledShapley(predictor: Predictor, classCount: number, orders: number): Explainer {
  const explain = (features: Features, classIndex: number): Float32Array => {
    const width = features.columns.length;
    const [turns, steps] = [drawTurns(width, orders), width + 1];
    const outputs = new Float32Array(orders * steps);
    const batchRows = Math.min(outputs.length, Math.ceil(BATCH_CELLS / width));
    const batch = features.columns.map(() => new Float32Array(batchRows));
    const values = new Float32Array(features.rows * steps);
    for (let row = 0; row < features.rows; row++) {
      for (let first = 0; first < outputs.length; first += batchRows) {
        const rows = Math.min(batchRows, outputs.length - first);
        const columns = batch.map((column, feature) => {
          column.fill(Number.NaN);
          turns.forEach((order, at) => {
            const start = at * steps - first;
            column.fill(
              features.columns[feature][row],
              Math.max(0, start + order[feature] + 1),
              Math.max(0, start + steps),
            );
          });
          return column.subarray(0, rows);
        });
        const probabilities = predictor.predict({ ...features, rows, columns });
        for (let at = 0; at < rows; at++) outputs[first + at] = probabilities[at * classCount + classIndex];
      }
      turns.forEach((order, at) => {
        for (let feature = 0; feature < width; feature++) {
          const before = at * steps + order[feature];
          values[row * steps + feature] += (outputs[before + 1] - outputs[before]) / orders;
        }
      });
      values[row * steps + width] = outputs[0];
    }
    return values;
  };
  return { method: `Shapley values estimated from ${orders} orders of the columns`, unit: "probability", explain };
}
