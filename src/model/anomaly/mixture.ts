import { featureColumns, featureRange } from "../features.ts";
import type { Features } from "../predictor.ts";
import type { Scaler } from "../scaler.ts";
import { BATCH_ROWS, MixtureKernel, triangleSize } from "./mixture-kernel.ts";

/** Of Student's t distribution. Its heavy tails keep one odd column from outweighing a cluster's rarity. */
export const DEGREES_OF_FREEDOM = 4;
export const [MOST_CLUSTERS, MOST_PARTITIONS] = [1024, 16];
/** Time and memory grow with the square of a mixture's inputs, so a wider table gets several mixtures. */
export const MOST_INPUTS = 160;

export interface MixtureParts {
  /** It describes the features from this one on, as many as its scaler has. */
  readonly firstFeature: number;
  readonly scaler: Scaler;
  /** The rows were parted into clusters this many times over, and each time into this many. */
  readonly partitions: Int32Array;
  /** Cluster after cluster, through all partitions. */
  readonly centres: Float32Array;
  /** For each cluster, the lines of the triangular root of its inverse covariance, each from the diagonal on. */
  readonly whitenings: Float32Array;
  /** The surprise of a row at each centre: high for a cluster that is small or diffuse. */
  readonly surprises: Float32Array;
}

/** Clusters of normal rows, each with its own covariance. In each partition, the nearest one judges a row. */
export class Mixture {
  private mounted?: MixtureKernel;

  constructor(readonly parts: MixtureParts) {}

  /** Adds each row's negative log density, up to a constant, under every partition. */
  addSurprises(features: Features, into: Float64Array): void {
    const { surprises } = this.parts;
    this.forEachBatch(features, (first, nearest, firstCluster) => {
      const distances = this.kernel.squaredDistances(0, nearest.length, firstCluster);
      for (let at = 0; at < nearest.length; at++)
        into[first + at] += surprises[firstCluster + nearest[at]] + this.tail(distances[at]);
    });
  }

  /**
   * Adds the same, parted among the features and, last in each row of `into`, the cluster. The distance is a quadratic
   * form, whose Shapley values against the centre are each offset times its slope.
   */
  addContributions(features: Features, into: Float32Array): void {
    const { firstFeature, scaler, surprises } = this.parts;
    const stride = features.columns.length + 1;
    const featureOf = Array.from({ length: scaler.width }, (_, input) =>
      scaler.starts.findLastIndex((at) => at <= input),
    );
    const { rows, centres, whitenings, whitened, size } = this.kernel;
    const addRow = (row: number, place: number, cluster: number, distance: number): void => {
      into[(row + 1) * stride - 1] += surprises[cluster];
      for (let input = 0; input < scaler.width && distance > 0; input++) {
        const offset = rows[place * size + input] - centres[cluster * size + input];
        if (offset === 0) continue;
        let slope = 0;
        for (let at = input; at < size; at++) slope += whitenings[(cluster * size + input) * size + at] * whitened[at];
        into[row * stride + firstFeature + featureOf[input]] += (offset * slope * this.tail(distance)) / distance;
      }
    };
    this.forEachBatch(features, (first, nearest, firstCluster) => {
      for (let at = 0; at < nearest.length; at++)
        addRow(first + at, at, firstCluster + nearest[at], this.kernel.squaredDistances(at, at + 1, firstCluster)[0]);
    });
  }

  private tail(squaredDistance: number): number {
    return ((this.parts.scaler.width + DEGREES_OF_FREEDOM) / 2) * Math.log1p(squaredDistance / DEGREES_OF_FREEDOM);
  }

  /** Visits each batch of rows once for each partition, with the nearest clusters counted from that one's first. */
  private forEachBatch(
    features: Features,
    visit: (firstRow: number, nearest: Int32Array, firstCluster: number) => void,
  ): void {
    const { kernel } = this;
    const { firstFeature, scaler, partitions } = this.parts;
    const own = featureColumns(
      features,
      scaler.features.map((_, at) => firstFeature + at),
    );
    for (let first = 0; first < features.rows; first += BATCH_ROWS) {
      const batch = featureRange(own, first, first + BATCH_ROWS);
      scaler.transform(batch, { into: kernel.rows, stride: kernel.size });
      for (let partition = 0, start = 0; partition < partitions.length; start += partitions[partition++]) {
        visit(first, kernel.assign(batch.rows, partitions[partition], start), start);
      }
    }
  }

  private get kernel(): MixtureKernel {
    if (this.mounted) return this.mounted;
    const { scaler, centres, whitenings, surprises } = this.parts;
    const { width } = scaler;
    const kernel = new MixtureKernel(width, surprises.length, BATCH_ROWS);
    for (let cluster = 0, step = triangleSize(width); cluster < surprises.length; cluster++) {
      kernel.centres.set(centres.subarray(cluster * width, (cluster + 1) * width), cluster * kernel.size);
      kernel.setWhitening(cluster, whitenings.subarray(cluster * step, (cluster + 1) * step));
    }
    this.mounted = kernel;
    return kernel;
  }
}
