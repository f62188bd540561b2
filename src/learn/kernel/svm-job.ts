import { RowWriter, rowBytes } from "../../model/kernel/row-writer.ts";
import { classPairs } from "../../model/kernel/svm.ts";
import type { Scaler } from "../../model/scaler.ts";
import { sharedArray } from "../../table/arrays.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { loadKernel } from "../../wasm/load.ts";
import { BUCKETS, panelBytes, wholeTiles } from "../../wasm/points.ts";
import type { DistinctSet } from "./distinct-set.ts";

/** The most rows whose coefficients are optimised together. */
export const WORKING_ROWS = 256;
const CACHE_BYTES = 2 ** 27;

export interface SvmOptions {
  /** 0 for a linear machine. */
  readonly gamma: number;
  readonly c: number;
  readonly tolerance: number;
  readonly seed: number;
}

export type Workspace = ReturnType<typeof takeWorkspace>;

/** `size` is the most rows that a pair of classes has. */
function takeWorkspace(space: Allocator, size: number, width: number, radial: boolean) {
  const cacheBytes = radial ? size * 4 * Math.min(size, Math.max(WORKING_ROWS, CACHE_BYTES / size / 4)) : 0;
  return {
    list: space.take(size * 4),
    problem: space.take(size * 16),
    order: space.take(size * 4),
    plane: space.take((width + 1) * 4),
    picks: space.take(BUCKETS * 16),
    subproblem: space.take(WORKING_ROWS * 16),
    sublist: space.take(WORKING_ROWS * 4),
    outs: space.take(WORKING_ROWS * 4),
    factors: space.take(WORKING_ROWS * 4),
    subpanel: space.take(panelBytes(WORKING_ROWS, width)),
    matrix: space.take(WORKING_ROWS ** 2 * 4),
    panel: space.take(radial ? panelBytes(size, width) : 0),
    cache: space.take(cacheBytes),
    cacheBytes,
  };
}

/** What the threads that fit an SVM share. */
export type SvmJob = ReturnType<typeof createJob>;

export function createJob(
  set: DistinctSet,
  scaler: Scaler,
  pivots: Float32Array,
  options: SvmOptions,
  threads: number,
) {
  const { features, sizes, weights } = set;
  const { width } = scaler;
  const pairs = classPairs(sizes.length);
  const sizeOf = (pair: number): number => sizes[pairs[pair][0]] + sizes[pairs[pair][1]];
  // The longest go first, so that no thread is left with one at the end.
  const queue = [...pairs.keys()].sort((a, b) => sizeOf(b) - sizeOf(a));
  const largest = wholeTiles(queue.length > 0 ? sizeOf(queue[0]) : 1);
  const space = new Allocator();
  const writer = new RowWriter(scaler, pivots, space);
  const list = space.take(features.rows * 4);
  // A category differs from the usual one in two of its one-hot columns.
  const rows = space.take(rowBytes(features.rows, Math.min(width, 2 * features.columns.length)));
  const workspaces = space.takeUpTo(Math.min(threads, pairs.length), () =>
    takeWorkspace(space, largest, width, options.gamma > 0),
  );
  const memory = space.createMemory(`an SVM on ${features.rows} rows`);
  writer.write(loadKernel("points", memory), memory, features, list, rows);
  const claimed = sharedArray(Int32Array, 1);
  const stopped = sharedArray(Int32Array, 1);
  return { ...options, memory, list, width, sizes, weights, pairs, queue, workspaces, claimed, stopped };
}
