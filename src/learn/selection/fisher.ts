import type { TrainingSet } from "../learner.ts";

/** The score of a feature that does not vary within any class. */
const HIGHEST_SCORE = 1e12;

interface Scatter {
  between: number;
  within: number;
}

function quantityScatter(column: Float32Array, { labels, classCount }: TrainingSet): Scatter {
  const counts = new Float64Array(classCount);
  const sums = new Float64Array(classCount);
  // Measuring from one of the values keeps the scatter of a constant column at exactly 0.
  const origin = column.find((value) => !Number.isNaN(value)) ?? 0;
  for (let row = 0; row < column.length; row++) {
    if (Number.isNaN(column[row])) continue;
    counts[labels[row]]++;
    sums[labels[row]] += column[row] - origin;
  }
  const means = sums.map((sum, label) => sum / counts[label] || 0);
  const mean = sums.reduce((a, b) => a + b) / counts.reduce((a, b) => a + b) || 0;
  let within = 0;
  for (let row = 0; row < column.length; row++) within += (column[row] - origin - means[labels[row]]) ** 2 || 0;
  return { within, between: counts.reduce((sum, count, label) => sum + count * (means[label] - mean) ** 2, 0) };
}

/** Codes have no order, so the scatter is summed over one indicator for each category. */
function categoryScatter(column: Float32Array, size: number, { labels, classCount }: TrainingSet): Scatter {
  const cells = new Int32Array(size * classCount);
  const classRows = new Int32Array(classCount);
  const categoryRows = new Int32Array(size);
  let rows = 0;
  for (let row = 0; row < column.length; row++) {
    if (Number.isNaN(column[row])) continue;
    cells[labels[row] * size + column[row]]++;
    classRows[labels[row]]++;
    categoryRows[column[row]]++;
    rows++;
  }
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
  return data.features.columns.map((column, feature) => {
    const size = data.features.categoryCounts[feature];
    const { between, within } = size > 0 ? categoryScatter(column, size, data) : quantityScatter(column, data);
    return between > 0 ? Math.min(HIGHEST_SCORE, between / within) : 0;
  });
}
