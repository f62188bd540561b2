import { loadKernel } from "../../wasm/load.ts";
import { type BoostingKernel, LANES } from "./kernel.ts";
import type { Layout } from "./layout.ts";
import type { Rows } from "./slots.ts";
import { slotOf } from "./slots.ts";

/** Rows are listed this many at a time, so that their entries stay in the cache from one feature to the next. */
const LISTING_ROWS = 4096;

/** Sets each row's start from its length, and fills out its end with the slots that are never read. */
function placeRows(layout: Layout, rows: number): void {
  const { entryBytes, memory } = layout;
  const starts = new Uint32Array(memory.buffer, layout.starts, rows + 1);
  const entries = new (entryBytes === 2 ? Uint16Array : Uint32Array)(memory.buffer, layout.entries);
  let next = 0;
  for (let row = 0; row < rows; row++) {
    const length = starts[row];
    starts[row] = layout.entries + next * entryBytes;
    for (next += length; next % LANES !== 0; next++) entries[next] = next % LANES;
  }
  starts[rows] = layout.entries + next * entryBytes;
}

/**
 * Lists, for each row, the slots of the features that are not in their commonest bin. Features that are seldom set
 * together thereby share a place in the row, which is feature bundling with no conflicts to tolerate.
 */
function listEntries(layout: Layout, rows: number): void {
  const kernel = loadKernel<BoostingKernel>("boosting", layout.memory);
  const write = layout.entryBytes === 2 ? kernel.writeNarrowEntries : kernel.writeWideEntries;
  const { lanes } = layout.slots;
  const words = new Uint32Array(layout.memory.buffer);
  const { records: cursors, list: slots } = layout.workspaces[0];
  const slotTables = lanes.map((lane) => Uint32Array.from(lane.coarse, (_, bin) => slotOf(lane, bin)));
  const forEachPart = (visit: (lane: number, column: number, first: number, count: number) => void): void => {
    for (let first = 0; first < rows; first += LISTING_ROWS) {
      for (let lane = 0; lane < lanes.length; lane++) {
        visit(lane, layout.columns + lane * layout.rows + first, first, Math.min(LISTING_ROWS, rows - first));
      }
    }
  };
  forEachPart((lane, column, first, count) =>
    kernel.countEntries(column, count, lanes[lane].commonest, layout.starts + first * 4),
  );
  placeRows(layout, rows);
  forEachPart((lane, column, first, count) => {
    if (lane === 0) words.copyWithin(cursors / 4, layout.starts / 4 + first, layout.starts / 4 + first + count);
    words.set(slotTables[lane], slots / 4);
    write(column, count, lanes[lane].commonest, slots, cursors);
  });
}

/** Copies the training rows into the layout's memory, and gives each the classes' prior probabilities. */
export function loadRows(layout: Layout, set: Rows, priors: Float64Array): void {
  const { buffer } = layout.memory;
  for (const [index, lane] of layout.slots.lanes.entries()) {
    new Uint8Array(buffer, layout.columns + index * layout.rows, set.rows).set(set.columns[lane.feature]);
  }
  new Int32Array(buffer, layout.groups).set(layout.slots.groups);
  new Int32Array(buffer, layout.labels).set(set.labels);
  new Int32Array(buffer, layout.counts).set(set.counts);
  new Float32Array(buffer, layout.weights).set(set.weights);
  for (const [label, prior] of priors.entries()) {
    new Float32Array(buffer, layout.probabilities + label * layout.rows * 4, layout.rows).fill(prior);
  }
  listEntries(layout, set.rows);
}
