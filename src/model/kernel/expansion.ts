import * as v from "valibot";
import { Allocator } from "../../wasm/allocator.ts";
import { ADD } from "../../wasm/matrix.ts";
import type { Features, Stored } from "../predictor.ts";
import {
  BATCH_ROWS,
  type Chunk,
  type KeptRows,
  planChunks,
  ReferenceRows,
  restoreKeptRows,
  storeKeptRows,
} from "./reference-rows.ts";
import { Counts, Numbers } from "./stored-arrays.ts";

export const SMALLEST_GAMMA = 1e-30;
export const LARGEST_GAMMA = 1e6;

export interface ExpansionParts {
  readonly kept: KeptRows;
  readonly gamma: number;
  /** How many of the kept rows, in order, belong to each segment. */
  readonly segments: Int32Array;
  /** For each output, a coefficient for each kept row. */
  readonly coefficients: readonly Float32Array[];
}

/** Weighted sums of the radial kernel between a new row and the kept rows: one for each segment and output. */
export class Expansion {
  readonly parts: ExpansionParts;
  private loaded?: { reference: ReferenceRows; chunks: Chunk[]; blocks: number[]; sums: Float32Array };

  constructor(parts: ExpansionParts) {
    this.parts = parts;
  }

  /** `visit` gets one row's sum for segment s and output o at `sums[at + s * segmentStep + o]`. */
  forEachRow(features: Features, visit: (row: number, sums: Float32Array, at: number, segmentStep: number) => void) {
    this.loaded ??= this.load();
    const { reference, chunks, blocks, sums } = this.loaded;
    const outputs = this.parts.coefficients.length;
    const segmentStep = BATCH_ROWS * outputs;
    reference.forEachBatch(features, (first, rows, compare) => {
      sums.fill(0);
      for (const [index, chunk] of chunks.entries()) {
        compare(chunk, this.parts.gamma);
        const out = sums.byteOffset + chunk.segment * segmentStep * 4;
        reference.kernels.dotRows(out, reference.results, blocks[index], rows, outputs, chunk.stride, ADD);
      }
      for (let row = 0; row < rows; row++) visit(first + row, sums, row * outputs, segmentStep);
    });
  }

  store(): Stored {
    return { ...this.parts, kept: storeKeptRows(this.parts.kept) };
  }

  private load() {
    const { kept, segments, coefficients } = this.parts;
    const space = new Allocator();
    const chunks = planChunks(coefficients.length > 0 ? segments : [], kept.scaler.width, space);
    const blocks = chunks.map(({ stride }) => space.take(coefficients.length * stride * 4));
    const sumCount = segments.length * BATCH_ROWS * coefficients.length;
    const sums = space.take(sumCount * 4);
    const reference = new ReferenceRows(kept, chunks, space);
    const floats = new Float32Array(reference.memory.buffer);
    for (const [index, { first, rows, stride }] of chunks.entries()) {
      for (const [output, values] of coefficients.entries()) {
        floats.set(values.subarray(first, first + rows), blocks[index] / 4 + output * stride);
      }
    }
    return { reference, chunks, blocks, sums: floats.subarray(sums / 4, sums / 4 + sumCount) };
  }
}

const StoredExpansion = v.object({
  kept: v.unknown(),
  gamma: v.pipe(v.number(), v.minValue(SMALLEST_GAMMA), v.maxValue(LARGEST_GAMMA)),
  segments: Counts,
  coefficients: v.array(Numbers),
});

export function restoreExpansion(stored: unknown, featureCount: number): Expansion {
  const parts = v.parse(StoredExpansion, stored);
  const kept = restoreKeptRows(parts.kept, featureCount);
  const lengths = [parts.segments.reduce((a, b) => a + b, 0), ...parts.coefficients.map(({ length }) => length)];
  if (lengths.some((length) => length !== kept.features.rows))
    throw new Error("its coefficients do not match its rows");
  return new Expansion({ ...parts, kept });
}
