import { scratchMemory } from "../../wasm/scratch.ts";
import { copyToShared } from "../arrays.ts";

interface RunsKernel {
  /** Writes `count` values of `width` bits. Returns how many are `highest`, or a fault below 0. */
  decodeRuns(bytes: number, length: number, width: number, count: number, highest: number, out: number): number;
}

/** The kernel may read or write this many bytes past an array. */
const OVERHANG = 16;
const MAX_WIDTH = 32;
/** By the kernel's result, from -1 down. */
const FAULTS = [
  "a run is longer than its page",
  "a page ends early",
  "a row points past its column's dictionary or levels",
];

export interface Runs {
  /** Valid until this thread runs another kernel. */
  readonly values: Int32Array;
  readonly highestCount: number;
}

/** Decodes `count` levels or places in a dictionary, each of `width` bits and at most `highest`. */
export function decodeRuns(runs: Uint8Array, width: number, count: number, highest: number): Runs {
  if (!(width <= MAX_WIDTH)) throw new Error("a page's values have no width");
  const valuesAt = (runs.length + 2 * OVERHANG) & -OVERHANG;
  const scratch = scratchMemory(valuesAt + 4 * count + OVERHANG);
  const { bytes } = scratch;
  const values = new Int32Array(bytes.buffer, valuesAt, count);
  if (width === 0) return { values: values.fill(0), highestCount: highest === 0 ? count : 0 };
  copyToShared(runs, bytes, 0);
  const highestCount = scratch
    .kernel<RunsKernel>("parquet-runs")
    .decodeRuns(0, runs.length, width, count, highest, valuesAt);
  if (highestCount < 0) throw new Error(FAULTS[-1 - highestCount]);
  return { values, highestCount };
}
