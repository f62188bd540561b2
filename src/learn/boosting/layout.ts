import { Allocator, CACHE_LINE } from "../../wasm/allocator.ts";
import { LANES, MAX_LEAVES, RECORD_BYTES, SLOT_BYTES, Split } from "./kernel.ts";
import type { Recipe } from "./parameters.ts";
import type { Rows } from "./slots.ts";
import { planSlots, type SlotPlan } from "./slots.ts";

/** The rows whose probabilities are updated together, few enough to stay in the processor's nearest cache. */
export const BLOCK_ROWS = 2048;

/** The words of one class's newest tree: its splits, then for each leaf e^value, the value and the hessian. */
export const Tree = {
  splits: 0,
  factors: MAX_LEAVES * Split.words,
  values: MAX_LEAVES * (Split.words + 1),
  covers: MAX_LEAVES * (Split.words + 2),
  splitCount: MAX_LEAVES * (Split.words + 3),
  words: MAX_LEAVES * (Split.words + 4),
} as const;

/** The addresses that one thread has to itself. */
export type Workspace = ReturnType<typeof takeWorkspace>;

function takeWorkspace(space: Allocator, rows: number, slots: SlotPlan, leaves: number) {
  return {
    sums: space.take(RECORD_BYTES),
    /** Room for one record before it, and 256 in it. */
    list: space.take(260 * RECORD_BYTES) + CACHE_LINE,
    keys: space.take(256 * 4),
    scores: space.take((slots.lanes.length + LANES) * 4),
    leafNumbers: space.take(BLOCK_ROWS),
    histograms: space.take(leaves * slots.slotCount * SLOT_BYTES),
    records: space.take((rows + 1) * RECORD_BYTES),
    spare: space.take((rows + 1) * RECORD_BYTES),
  };
}

/** Where everything lies in the memory that the threads share. It crosses to them as it is. */
export type Layout = ReturnType<typeof layOut>;

/** `classes` are those that get trees. There may be fewer workspaces than `threads`, if memory is short. */
export function layOut(set: Rows, recipe: Recipe, classes: readonly number[], threads: number) {
  const slots = planSlots(set, recipe["coarse-bins"]);
  // Padding rows have no weight. An odd number of cache lines keeps the columns out of each other's cache sets.
  const rows = (Math.ceil(set.rows / CACHE_LINE) | 1) * CACHE_LINE;
  const entryBytes = slots.slotCount > 2 ** 16 ? 4 : 2;
  const entries = slots.lanes.reduce((sum, lane) => sum + lane.entries, (LANES - 1) * set.rows);
  const space = new Allocator();
  const addresses = {
    groups: space.take(slots.groups.byteLength),
    trees: space.take(classes.length * Tree.words * 4),
    columns: space.take(slots.lanes.length * rows),
    labels: space.take(rows * 4),
    weights: space.take(rows * 4),
    counts: space.take(rows * 4),
    probabilities: space.take(set.classCount * rows * 4),
    starts: space.take((rows + 1) * 4),
    entries: space.take(entries * entryBytes),
  };
  const workspaces = space.takeUpTo(threads, () => takeWorkspace(space, rows, slots, recipe.leaves));
  const meanWeight = set.weights.reduce((sum, weight) => sum + weight, 0) / set.counts.reduce((a, b) => a + b, 0);
  const memory = space.createMemory(`boosting ${set.rows} distinct rows of ${set.classCount} classes`);
  const { classCount } = set;
  return { ...addresses, memory, recipe, slots, rows, entryBytes, classes, classCount, meanWeight, workspaces };
}
