import * as v from "valibot";
import { sharedArray } from "../../table/arrays.ts";
import type { Features, Stored } from "../predictor.ts";
import { type Expansion, restoreExpansion } from "./expansion.ts";
import { Numbers } from "./stored-arrays.ts";

/** Projects rows on to kernel principal components. */
export class KernelPca {
  readonly width: number;
  private readonly expansion: Expansion;
  /** What centring the kernel takes from each component. */
  private readonly offsets: Float32Array;

  constructor(expansion: Expansion, offsets: Float32Array) {
    this.width = offsets.length;
    this.expansion = expansion;
    this.offsets = offsets;
  }

  transform(features: Features): Features {
    const { offsets } = this;
    const columns = Array.from(offsets, () => sharedArray(Float32Array, features.rows));
    this.expansion.forEachRow(features, (row, sums, at) => {
      for (let output = 0; output < offsets.length; output++)
        columns[output][row] = sums[at + output] - offsets[output];
    });
    return { rows: features.rows, columns, categoryCounts: columns.map(() => 0) };
  }

  store(): Stored {
    return { expansion: this.expansion.store(), offsets: this.offsets };
  }
}

const StoredKernelPca = v.object({ expansion: v.unknown(), offsets: Numbers });

export function restoreKernelPca(stored: unknown, featureCount: number): KernelPca {
  const parts = v.parse(StoredKernelPca, stored);
  const expansion = restoreExpansion(parts.expansion, featureCount);
  if (expansion.parts.segments.length !== 1 || expansion.parts.coefficients.length !== parts.offsets.length) {
    throw new Error("its principal components differ in length");
  }
  return new KernelPca(expansion, parts.offsets);
}
