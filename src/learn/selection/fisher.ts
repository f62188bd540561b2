import { rowsByCode } from "../../table/arrays.ts";
import type { TrainingSet } from "../learner.ts";

/** The score of a feature that does not vary within any class. */
const HIGHEST_SCORE = 1e12;

interface Scatter {
  between: number;
  within: number;
}

/** Measuring from one of the values keeps the scatter of equal ones at exactly 0. */
function summarise(column: Float32Array, rows: Int32Array) {
  let first = 0;
  while (first < rows.length && Number.isNaN(column[rows[first]])) first++;
  if (first === rows.length) return undefined;
  const origin = column[rows[first]];
  let count = 0;
  let sum = 0;
  let squares = 0;
  for (let at = first; at < rows.length; at++) {
    const offset = column[rows[at]] - origin;
    if (Number.isNaN(offset)) continue;
    count++;
    sum += offset;
    squares += offset * offset;
  }
  return { count, mean: origin + sum / count, scatter: Math.max(0, squares - (sum * sum) / count) };
}

function quantityScatter(column: Float32Array, classRows: readonly Int32Array[]): Scatter {
  const scatter = { between: 0, within: 0 };
  for (let label = 0, rows = 0, mean = 0; label < classRows.length; label++) {
    const own = summarise(column, classRows[label]);
    if (!own) continue;
    // Merging a class at a time keeps the scatter between equal means at exactly 0.
    const gap = own.mean - mean;
    const share = own.count / (rows + own.count);
    scatter.between += rows * share * gap * gap;
    scatter.within += own.scatter;
    mean += share * gap;
    rows += own.count;
  }
  return scatter;
}

function countCells(column: Float32Array, labels: Int32Array, size: number, cells: Int32Array): void {
  for (let row = 0; row < column.length; row++) if (column[row] >= 0) cells[labels[row] * size + column[row]]++;
}

/** Codes have no order, so the scatter is summed over one indicator for each category. */
function categoryScatter(column: Float32Array, size: number, { labels, classCount }: TrainingSet): Scatter {
  const cells = new Int32Array(size * classCount);
  const classRows = new Int32Array(classCount);
  const categoryRows = new Int32Array(size);
  countCells(column, labels, size, cells);
  cells.forEach((count, cell) => {
    classRows[Math.floor(cell / size)] += count;
    categoryRows[cell % size] += count;
  });
  const rows = classRows.reduce((sum, count) => sum + count, 0);
  const scatter = { between: 0, within: 0 };
  for (const [label, count] of classRows.entries()) {
    for (let code = 0; code < size && count > 0; code++) {
      const share = cells[label * size + code] / count;
      scatter.between += count * (share - categoryRows[code] / rows) ** 2;
      scatter.within += count * share * (1 - share);
    }
  }
  return scatter;
}

/** Each feature's scatter between classes over its scatter within them. Missing values are passed over. */
export function fisherScores(data: TrainingSet): number[] {
  const classRows = rowsByCode(data.labels, data.classCount);
  return data.features.columns.map((column, feature) => {
    const size = data.features.categoryCounts[feature];
    const { between, within } = size > 0 ? categoryScatter(column, size, data) : quantityScatter(column, classRows);
    return between > 0 ? Math.min(HIGHEST_SCORE, between / within) : 0;
  });
}
