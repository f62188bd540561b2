import { InputError } from "../../core/errors.ts";
import { binCount, type FeatureBins } from "../../model/trees/bins.ts";
import { gatherBytes } from "../../model/trees/distinct-rows.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import type { BinnedSet } from "../trees/binned-set.ts";

export const MAX_DEPTH = 1000;
const MAX_CLASSES = 2 ** 16;
const DRAW_TABLE_SIZE = 4096;
/** Rows of a class are sampled in bands of like weight, so that a row that stands for thousands is not skipped. */
const WEIGHT_BANDS = 5;
const BAND_RATIO = 8;

type Sizes = { rowCount: number; featureCount: number; stratumCount: number; classCount: number };

function sharedBytes({ rowCount, featureCount, stratumCount }: Sizes) {
  return {
    columns: rowCount * featureCount,
    copies: 4 * rowCount,
    copyWeights: 4 * rowCount,
    labels: 4 * rowCount,
    stratumEnds: 4 * stratumCount,
    binCounts: featureCount,
    categorical: featureCount,
    drawTable: DRAW_TABLE_SIZE,
  };
}

function threadBytes({ rowCount, featureCount, stratumCount, classCount }: Sizes) {
  const binBytes = 16 * Math.ceil(classCount / 4);
  return {
    draws: 4 * rowCount,
    order: 4 * (rowCount + 1),
    spill: 4 * (rowCount + 1),
    frames: 8 * (MAX_DEPTH + 1),
    segments: 8 * (MAX_DEPTH + 2) * (stratumCount + 1),
    offered: 4 * featureCount,
    constantUntil: 4 * featureCount,
    probes: 12 * rowCount,
    histogram: 256 * binBytes,
    binDraws: 4 * 256,
    occupied: 256,
    binList: 256,
    binKeys: 4 * 256,
    totals: binBytes,
    lefts: binBytes,
    sides: 256,
    nodes: 8 * rowCount,
    sets: 32 * rowCount,
    covers: 4 * rowCount,
    termClasses: 2 * rowCount,
    termValues: 4 * rowCount,
    gains: 4 * featureCount,
  };
}

type SharedAddresses = ReturnType<typeof sharedBytes>;
export type Addresses = SharedAddresses & ReturnType<typeof threadBytes>;

/** The training rows in kernel memory, and room for each thread to grow a tree. It can be sent to a worker. */
export interface Workspace extends Sizes {
  readonly memory: WebAssembly.Memory;
  readonly bins: readonly FeatureBins[];
  /** One entry for each thread that fits. */
  readonly threads: readonly Addresses[];
}

/** Orders the rows that have any weight by class, then by band of weight. */
function stratify({ rows, labels, weights, classCount }: BinnedSet): { order: Int32Array; ends: number[] } {
  const lightest = new Float32Array(classCount).fill(Number.POSITIVE_INFINITY);
  for (let row = 0; row < rows; row++) {
    if (weights[row] > 0 && weights[row] < lightest[labels[row]]) lightest[labels[row]] = weights[row];
  }
  const strata = new Int32Array(rows);
  const starts = new Int32Array(classCount * WEIGHT_BANDS + 1);
  for (let row = 0; row < rows; row++) {
    if (!(weights[row] > 0)) continue;
    let band = 0;
    for (let top = lightest[labels[row]] * BAND_RATIO; weights[row] >= top && band < WEIGHT_BANDS - 1; band++) {
      top *= BAND_RATIO;
    }
    strata[row] = labels[row] * WEIGHT_BANDS + band;
    starts[strata[row] + 1]++;
  }
  for (let at = 1; at < starts.length; at++) starts[at] += starts[at - 1];
  const ends = [...new Set(starts)].slice(1);
  const order = new Int32Array(starts[starts.length - 1]);
  for (let row = 0; row < rows; row++) if (weights[row] > 0) order[starts[strata[row]]++] = row;
  return { order, ends };
}

/** Equally likely outcomes of how often a row is drawn: Poisson for a bootstrap, else once or not at all. */
function drawOutcomes(share: number, bootstrap: boolean): Uint8Array {
  const outcomes = new Uint8Array(DRAW_TABLE_SIZE);
  if (!bootstrap) return outcomes.fill(1, 0, Math.round(share * DRAW_TABLE_SIZE));
  for (let count = 1, chance = Math.exp(-share), tail = 1 - chance; tail * DRAW_TABLE_SIZE >= 0.5; count++) {
    outcomes.fill(count, 0, Math.round(tail * DRAW_TABLE_SIZE));
    chance *= share / count;
    tail -= chance;
  }
  return outcomes;
}

function copyRows(set: BinnedSet, order: Int32Array, buffer: ArrayBufferLike, at: SharedAddresses): void {
  const rows = order.length;
  for (const [feature, column] of set.columns.entries()) {
    gatherBytes(column, order, new Uint8Array(buffer, at.columns + feature * rows, rows));
  }
  const copies = new Int32Array(buffer, at.copies, rows);
  const labels = new Int32Array(buffer, at.labels, rows);
  const copyWeights = new Float32Array(buffer, at.copyWeights, rows);
  for (let row = 0; row < rows; row++) {
    copies[row] = set.counts[order[row]];
    labels[row] = set.labels[order[row]];
    copyWeights[row] = set.weights[order[row]] / copies[row];
  }
}

export function createWorkspace(set: BinnedSet, sampling: { share: number; bootstrap: boolean }, threads: number) {
  const { bins, classCount } = set;
  if (classCount > MAX_CLASSES) throw new InputError(`a forest takes at most ${MAX_CLASSES} classes; check --label`);
  const { order, ends } = stratify(set);
  if (order.length === 0) throw new InputError("no training row has any weight");
  const sizes = { rowCount: order.length, featureCount: bins.length, stratumCount: ends.length, classCount };
  const allocator = new Allocator();
  const at = takeEach(allocator, sharedBytes(sizes));
  const addresses = allocator.takeUpTo(threads, () => ({ ...at, ...takeEach(allocator, threadBytes(sizes)) }));
  const memory = allocator.createMemory(`a forest on ${order.length} distinct rows`);
  const bytesAt = (address: number, length: number) => new Uint8Array(memory.buffer, address, length);
  copyRows(set, order, memory.buffer, at);
  new Int32Array(memory.buffer, at.stratumEnds, ends.length).set(ends);
  bytesAt(at.binCounts, bins.length).set(bins.map(binCount));
  bytesAt(at.categorical, bins.length).set(bins.map((feature) => (feature.categories ? 1 : 0)));
  bytesAt(at.drawTable, DRAW_TABLE_SIZE).set(drawOutcomes(sampling.share, sampling.bootstrap));
  return { ...sizes, memory, bins, threads: addresses } satisfies Workspace;
}
