import { Mixture } from "../../model/anomaly/mixture.ts";
import { MixtureKernel, triangleSize } from "../../model/anomaly/mixture-kernel.ts";
import type { Features } from "../../model/predictor.ts";
import type { Scaler } from "../../model/scaler.ts";
import { joined, rowsWhere } from "../../table/arrays.ts";

/** Rounds of k-means on the first rows, before one on all. More did no better on validation rows. */
const [ROUNDS, ROUND_ROWS] = [3, 4096];
/** A cluster needs about this many rows for its covariance to mean something. */
const CLUSTER_ROWS = 128;

export interface MixtureSettings {
  readonly clusters: number;
  readonly partitions: number;
  readonly "variance-floor": number;
}

function surpriseAtCentre(rarity: number, whitening: Float32Array, width: number): number {
  let surprise = Math.log(rarity);
  for (let line = 0, diagonal = 0; line < width; diagonal += width - line++) surprise -= Math.log(whitening[diagonal]);
  return surprise;
}

/** Parts the kernel's rows by k-means from the centres that it holds, and describes each cluster. */
function fitPartition(kernel: MixtureKernel, rows: number, width: number, most: number, floor: number) {
  let clusters = most;
  for (const count of [...Array<number>(ROUNDS).fill(Math.min(rows, ROUND_ROWS)), rows]) {
    kernel.assign(count, clusters);
    clusters = kernel.moveCentres(count, clusters);
  }
  const occupied = rowsWhere(most, (assigned) => kernel.sizes[assigned] > 0);
  const centres = new Float32Array(clusters * width);
  const whitenings = new Float32Array(clusters * triangleSize(width));
  const surprises = new Float32Array(clusters);
  for (let cluster = 0; cluster < clusters; cluster++) {
    const whitening = kernel.describe(cluster, occupied[cluster], floor);
    whitenings.set(whitening, cluster * whitening.length);
    centres.set(kernel.centres.subarray(cluster * kernel.size, cluster * kernel.size + width), cluster * width);
    surprises[cluster] = surpriseAtCentre(rows / kernel.sizes[occupied[cluster]], whitening, width);
  }
  return { centres, whitenings, surprises };
}

/** `features` holds the scaler's columns alone, with rows in random order. */
export function fitMixture(
  features: Features,
  scaler: Scaler,
  firstFeature: number,
  settings: MixtureSettings,
): Mixture {
  const [{ rows }, { width }] = [features, scaler];
  const clusters = Math.min(settings.clusters, Math.ceil(rows / CLUSTER_ROWS));
  const kernel = new MixtureKernel(width, clusters, rows);
  scaler.transform(features, { into: kernel.rows, stride: kernel.size });
  const fits = Array.from({ length: Math.min(settings.partitions, rows) }, (_, partition) => {
    kernel.centres.set(
      kernel.rows.subarray(partition * kernel.centres.length, (partition + 1) * kernel.centres.length),
    );
    return fitPartition(kernel, rows, width, clusters, settings["variance-floor"]);
  });
  const all = (part: keyof (typeof fits)[number]) =>
    joined(
      Float32Array,
      fits.map((fit) => fit[part]),
    );
  const partitions = Int32Array.from(fits, ({ surprises }) => surprises.length);
  const parts = { centres: all("centres"), whitenings: all("whitenings"), surprises: all("surprises") };
  return new Mixture({ firstFeature, scaler, partitions, ...parts });
}
