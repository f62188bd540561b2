import { binCount, MISSING_BIN } from "../../model/trees/bins.ts";
import type { BinnedSet } from "../trees/binned-set.ts";
import { GROUP_WORDS, LANES } from "./kernel.ts";

const BYTE_VALUES = 256;

export type Rows = Omit<BinnedSet, "groups">;

/** A feature that varies, and its place in a histogram. */
export interface Lane {
  readonly feature: number;
  readonly categorical: boolean;
  /** One more than the highest bin that a row has. */
  readonly binLimit: number;
  readonly commonest: number;
  /** How many rows have another bin. */
  readonly entries: number;
  /** The coarse bin of each bin. Coarse bin 0 is for missing values. */
  readonly coarse: Uint8Array;
  readonly width: number;
  /** Whether any bins share a coarse one. */
  readonly coarsened: boolean;
  /** The slot of coarse bin 0. The others follow at every `LANES`th slot. */
  firstSlot: number;
}

export interface SlotPlan {
  readonly lanes: readonly Lane[];
  readonly groups: Int32Array;
  readonly slotCount: number;
}

function countBins(column: Uint8Array, counts: Int32Array): void {
  counts.fill(0);
  for (let row = 0; row < column.length; row++) counts[column[row]]++;
}

/** Runs of neighbouring bins. The commonest stays alone, since rows do not list it. */
function coarsen(bins: number, commonest: number, limit: number): Uint8Array {
  const coarse = new Uint8Array(BYTE_VALUES);
  const run = bins <= limit ? 1 : Math.ceil(bins / (limit - 2));
  for (let bin = 0, current = 0; bin < bins; bin++) {
    if (bin % run === 0 || bin === commonest || bin === commonest + 1) current++;
    coarse[bin] = current;
  }
  return coarse;
}

function describeLanes(set: Rows, coarseBins: number): Lane[] {
  const counts = new Int32Array(BYTE_VALUES);
  return set.columns.flatMap((column, feature) => {
    countBins(column, counts);
    const commonest = counts.indexOf(Math.max(...counts));
    if (counts[commonest] === set.rows) return [];
    const bins = binCount(set.bins[feature]);
    const categorical = set.bins[feature].categories !== undefined;
    const coarse = coarsen(bins, commonest, categorical ? bins : coarseBins);
    const binLimit = counts[MISSING_BIN] > 0 ? BYTE_VALUES : bins;
    const entries = set.rows - counts[commonest];
    const width = coarse[bins - 1] + 1;
    return {
      feature,
      categorical,
      binLimit,
      commonest,
      entries,
      coarse,
      width,
      coarsened: width <= bins,
      firstSlot: 0,
    };
  });
}

export function slotOf(lane: Lane, bin: number): number {
  return lane.firstSlot + LANES * lane.coarse[bin];
}

/** Groups features of like width. The first `LANES` slots take the padding of rows and groups, and are never read. */
export function planSlots(set: Rows, coarseBins: number): SlotPlan {
  const lanes = describeLanes(set, coarseBins).sort((a, b) => b.width - a.width);
  const groups = new Int32Array(Math.ceil(lanes.length / LANES) * GROUP_WORDS);
  let slotCount = LANES;
  for (let first = 0; first < lanes.length; first += LANES) {
    const members = lanes.slice(first, first + LANES);
    for (const [offset, lane] of members.entries()) lane.firstSlot = slotCount + offset;
    const missing = members.some((lane) => lane.binLimit === BYTE_VALUES);
    const commonSlots = members.map((lane) => slotOf(lane, lane.commonest));
    groups.set([members[0].width, Number(missing), ...commonSlots], (first / LANES) * GROUP_WORDS);
    slotCount += LANES * members[0].width;
  }
  return { lanes, groups, slotCount };
}
