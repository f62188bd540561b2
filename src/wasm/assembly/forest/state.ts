// One thread's view of a forest in training. The caller sets every global; src/learn/forest/workspace.ts sizes the arrays.

export let rowCount: i32 = 0;
export let featureCount: i32 = 0;
export let stratumCount: i32 = 0;

// Shared by all threads. Rows are sorted by stratum: a class, and within it a band of weights.
export let columns: usize = 0;
export let copies: usize = 0;
export let copyWeights: usize = 0;
export let labels: usize = 0;
export let stratumEnds: usize = 0;
export let binCounts: usize = 0;
export let categorical: usize = 0;
export let drawTable: usize = 0;

// The tree's sample, its rows grouped by node, and the nodes still to grow.
export let draws: usize = 0;
export let order: usize = 0;
export let spill: usize = 0;
export let frames: usize = 0;
export let segments: usize = 0;
export let offered: usize = 0;
export let constantUntil: usize = 0;

// The rows that choose the present node's split.
export let probes: usize = 0;
export let histogram: usize = 0;
export let binDraws: usize = 0;
export let occupied: usize = 0;
export let binList: usize = 0;
export let binKeys: usize = 0;
export let totals: usize = 0;
export let lefts: usize = 0;
export let sides: usize = 0;

// The grown tree, in the form of src/model/trees/nodes.ts.
export let nodes: usize = 0;
export let sets: usize = 0;
export let covers: usize = 0;
export let termClasses: usize = 0;
export let termValues: usize = 0;
export let gains: usize = 0;

export const MISSING_BIN: i32 = 255;
/** A segment is a run of a node's rows from one stratum: its class, then its length. */
export const SEGMENT_BYTES: usize = 8;
/** The class of a segment of rows that the tree does not learn from, and is scored on. */
export const OUT_OF_BAG: i32 = -1;

let randomState: u64 = 0;

export function seedRandom(seed: u32): void {
  randomState = u64(seed) * 0xd1342543de82ef95;
}

/** SplitMix64. */
export function random64(): u64 {
  randomState += 0x9e3779b97f4a7c15;
  let mixed = randomState;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

export function randomBelow(limit: i32): i32 {
  return i32(((inline.always(random64()) >> 32) * u64(limit)) >> 32);
}

export function word(array: usize, index: i32): usize {
  return array + (usize(index) << 2);
}

export function columnOf(feature: i32): usize {
  return columns + usize(feature) * usize(rowCount);
}

export function drawnWeight(row: i32): f32 {
  return f32(load<i32>(word(draws, row))) * load<f32>(word(copyWeights, row));
}
