import { Random } from "../../../src/core/random.ts";

/** A training set from rows of `[...features, label]`. */
export function trainingSet(rows, categoryCounts = []) {
  const columns = rows[0].slice(0, -1).map((_, feature) => Float32Array.from(rows, (row) => row[feature]));
  const labels = Int32Array.from(rows, (row) => row.at(-1));
  return {
    features: { rows: rows.length, columns, categoryCounts: columns.map((_, at) => categoryCounts[at] ?? 0) },
    labels,
    classCount: Math.max(2, labels.reduce((a, b) => Math.max(a, b)) + 1),
    normalClass: 0,
  };
}

export function randomSet(count, seed, makeRow, categoryCounts) {
  const random = new Random(seed);
  return trainingSet(
    Array.from({ length: count }, (_, row) => makeRow(random, row)),
    categoryCounts,
  );
}

/** Six classes, decided by a category (feature 0), a threshold (1) and whether a value is missing (2). The rest is noise. */
export function mixedSet(count, seed, noise = 0) {
  const makeRow = (random) => {
    const service = random.below(12);
    const size = Math.exp(3 * random.normal());
    const gap = random.float() < 0.3 ? Number.NaN : random.normal();
    const label = Number.isNaN(gap) ? 4 + (size > 1) : 2 * (service % 2) + (size > 1);
    const others = Array.from({ length: 5 }, () => random.below(50));
    return [service, size, gap, ...others, random.float() < noise ? random.below(6) : label];
  };
  return randomSet(count, seed, makeRow, [12]);
}
