import { pacer } from "../../core/pacer.ts";
import { Random } from "../../core/random.ts";
import { featureRows } from "../../model/features.ts";
import { Expansion } from "../../model/kernel/expansion.ts";
import { KernelPca } from "../../model/kernel/kernel-pca.ts";
import { type KeptRows, planChunks, ReferenceRows } from "../../model/kernel/reference-rows.ts";
import type { Features } from "../../model/predictor.ts";
import type { Scaling } from "../../model/quantity-scale.ts";
import { fitScaler } from "../../model/scaler.ts";
import { rowIndices } from "../../table/arrays.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { wholeTiles } from "../../wasm/points.ts";
import type { FitContext } from "../learner.ts";
import { dot } from "../vectors.ts";
import { type Eigenpair, leadingEigenpairs } from "./eigen.ts";
import { chooseGamma } from "./gamma.ts";

const MOST_ROWS = 2000;
/** A component whose eigenvalue is under this, for each row, is rounding error. */
const LEAST_VARIANCE = 1e-7;

export interface KernelPcaOptions extends FitContext {
  /** The radial kernel's narrowness. By default, one over the scaled columns' total variance. */
  readonly gamma?: number;
  readonly scaling?: Scaling;
  /** The most rows that components are fitted on. */
  readonly maxRows?: number;
}

/** Returns the product of the kept rows' kernel matrix with a vector. */
function kernelMatrix(kept: KeptRows, gamma: number): (vector: Float64Array) => Float64Array {
  const { rows } = kept.features;
  const stride = wholeTiles(rows);
  const space = new Allocator();
  const [matrix, input, output] = [rows * stride, stride, stride].map((floats) => space.take(floats * 4));
  const chunks = planChunks([rows], kept.scaler.width, space);
  const reference = new ReferenceRows(kept, chunks, space);
  const floats = new Float32Array(reference.memory.buffer);
  reference.forEachBatch(kept.features, (first, count, compare) => {
    for (const chunk of chunks) {
      compare(chunk, gamma);
      for (let row = 0; row < count; row++) {
        const from = reference.results / 4 + row * chunk.stride;
        floats.copyWithin(matrix / 4 + (first + row) * stride + chunk.first, from, from + chunk.rows);
      }
    }
  });
  return (vector) => {
    floats.set(vector, input / 4);
    reference.kernels.dotRows(output, input, matrix, 1, rows, stride, 0);
    return new Float64Array(floats.subarray(output / 4, output / 4 + rows));
  };
}

function centred(vector: Float64Array): Float64Array {
  const mean = vector.reduce((sum, value) => sum + value, 0) / vector.length;
  return vector.map((value) => value - mean);
}

/** Scaled to a unit direction in the kernel's space, and signed so that its largest entry is positive. */
function coefficientsOf({ value, vector }: Eigenpair): Float64Array {
  const largest = vector.reduce((best, entry) => (Math.abs(entry) > Math.abs(best) ? entry : best), 0);
  const factor = value > LEAST_VARIANCE * vector.length ? Math.sign(largest) / Math.sqrt(value) : 0;
  return centred(vector).map((entry) => entry * factor);
}

function fittedRows(features: Features, limit: number, random: Random, context: FitContext): Features {
  const rows = rowIndices(features.rows);
  if (rows.length <= limit) return featureRows(features, rows);
  context.onNotice?.(
    `Fitting kernel PCA on ${limit} of the ${rows.length} rows, drawn at random, because its memory grows with the ` +
      "square of its rows; every row is then projected.",
  );
  return featureRows(features, random.shuffle(rows).subarray(0, limit));
}

/** Finds the leading principal components under a radial kernel. There are no more of them than rows. */
export async function fitKernelPca(
  features: Features,
  components: number,
  options: KernelPcaOptions,
): Promise<KernelPca> {
  const pace = pacer(options.signal);
  const random = new Random(options.seed);
  const sample = fittedRows(features, options.maxRows ?? MOST_ROWS, random, options);
  await pace();
  options.onProgress?.({ task: "Finding principal components", done: 0 });
  const kept = { scaler: fitScaler(features, { scaling: options.scaling }), features: sample };
  const gamma = chooseGamma(options.gamma ?? 0, kept.scaler, sample);
  const multiply = kernelMatrix(kept, gamma);
  const multiplyCentred = (vector: Float64Array) => centred(multiply(centred(vector)));
  const coefficients = (await leadingEigenpairs(multiplyCentred, sample.rows, components, random, pace)).map(
    coefficientsOf,
  );
  const means = multiply(new Float64Array(sample.rows).fill(1 / sample.rows));
  const expansion = new Expansion({
    kept,
    gamma,
    segments: Int32Array.of(sample.rows),
    coefficients: coefficients.map((values) => new Float32Array(values)),
  });
  return new KernelPca(
    expansion,
    Float32Array.from(coefficients, (values) => dot(values, means)),
  );
}
