import { Random } from "weir-ids";

export function trainingSet(columns, labels, extra = {}) {
  const { categoryCounts = columns.map(() => 0), ...rest } = extra;
  const features = { rows: labels.length, columns: columns.map((column) => Float32Array.from(column)), categoryCounts };
  return { features, labels: Int32Array.from(labels), classCount: 3, normalClass: 0, ...rest };
}

/** Three well-parted classes, seen through two quantities of unlike scale and a category, beside two of noise. */
export function threeClasses(rows, seed) {
  const random = new Random(seed);
  const labels = Array.from({ length: rows }, (_, row) => row % 3);
  const columns = [
    labels.map((label) => 4 * label + random.normal()),
    labels.map((label) => 1e6 * ((label === 1 ? 5 : 0) + random.normal())),
    labels.map((label) => (random.float() < 0.8 ? label : random.below(4))),
    labels.map(() => random.normal()),
    labels.map(() => random.below(2)),
  ];
  return trainingSet(columns, labels, { categoryCounts: [0, 0, 4, 0, 2] });
}
