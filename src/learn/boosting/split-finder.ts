import type { Random } from "../../core/random.ts";
import { MISSING_BIN } from "../../model/trees/bins.ts";
import { type BoostingKernel, GROUP_WORDS, RECORD_BYTES, SLOT_BYTES, Split } from "./kernel.ts";
import type { Layout, Workspace } from "./layout.ts";

/** How many of the features that look best in coarse bins are tried in all their bins. */
const SHORTLIST = 2;
/** A runner-up is tried only if it has this share of the best gain, and finer bins that could give it more. */
const RIVAL_SHARE = 0.6;
/** Added to a category's hessian when categories are ordered, which draws the rare ones to the middle. */
const CATEGORY_SMOOTHING = 5;
const LARGEST_SUM = 2 ** 31 - 1;

export interface Sums {
  gradient: number;
  hessian: number;
  count: number;
}

export interface Leaf extends Sums {
  /** Its run of records. */
  first: number;
  end: number;
  depth: number;
  histogram: number;
  /** What splitting it promises, judged in coarse bins; 0 once it will not be split. */
  gain: number;
  shortlist: number[];
}

/** Chooses splits in two steps: histograms of coarse bins pick a few features, then the leaf's rows pick the cut. */
export class SplitFinder {
  private readonly layout: Layout;
  private readonly space: Workspace;
  private readonly kernel: BoostingKernel;
  private readonly words: Int32Array;
  private readonly floats: Float32Array;
  private readonly scores: Float32Array;
  private readonly allLanes: Int32Array;
  private offered: Int32Array;
  /** The penalties and limits, in the tree's quantised units. */
  private scale = 1;
  private l1 = 0;
  private l2 = 0;
  private leastHessian = 0;

  constructor(layout: Layout, space: Workspace, kernel: BoostingKernel) {
    const { buffer } = layout.memory;
    this.layout = layout;
    this.space = space;
    this.kernel = kernel;
    this.words = new Int32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.scores = new Float32Array(buffer, space.scores, layout.slots.lanes.length);
    this.allLanes = Int32Array.from(layout.slots.lanes.keys());
    this.offered = this.allLanes;
  }

  startTree(scale: number, random: Random): void {
    const { recipe } = this.layout;
    this.scale = scale;
    this.l1 = Math.min(LARGEST_SUM, Math.round(recipe.l1 * scale));
    this.l2 = Math.min(1e18, recipe.l2 * scale);
    this.leastHessian = Math.min(LARGEST_SUM, Math.floor(recipe["min-hessian"] * scale) + 1);
    if (recipe.features === 1) return;
    this.offered = random.shuffle(this.allLanes.slice()).subarray(0, Math.ceil(recipe.features * this.allLanes.length));
  }

  /** The Newton step of a leaf. */
  step(gradient: number, hessian: number): number {
    const shrunk = Math.sign(gradient) * Math.max(0, Math.abs(gradient) - this.l1);
    return -shrunk / (hessian + this.l2 + 1);
  }

  /** Sets the leaf's gain and shortlist from its histogram. */
  rate(leaf: Leaf): void {
    const { layout, scores, offered } = this;
    const { lanes, groups } = layout.slots;
    const { histogram, gradient, hessian } = leaf;
    // Histograms hold no counts, so the least count is estimated as a share of the hessian.
    const least = Math.max(this.leastHessian, Math.floor((hessian * (layout.recipe["min-leaf"] - 1)) / leaf.count / 2));
    const groupCount = groups.length / GROUP_WORDS;
    const { l1, l2 } = this;
    this.kernel.rateFeatures(histogram, layout.groups, groupCount, gradient, hessian, l1, l2, least, this.space.scores);
    const shortlist: number[] = [];
    const unsplit = this.unsplitScore(leaf);
    let bar = unsplit + layout.recipe["min-gain"] * this.scale;
    for (let at = 0; at < offered.length; at++) {
      const lane = offered[at];
      if (lanes[lane].categorical) scores[lane] = this.rateCategories(leaf, lane, least);
      if (scores[lane] <= bar) continue;
      let place = Math.min(shortlist.length, SHORTLIST - 1);
      for (; place > 0 && scores[shortlist[place - 1]] < scores[lane]; place--) shortlist[place] = shortlist[place - 1];
      shortlist[place] = lane;
      if (shortlist.length === SHORTLIST) bar = scores[shortlist[SHORTLIST - 1]];
    }
    leaf.gain = shortlist.length > 0 ? scores[shortlist[0]] - unsplit : 0;
    leaf.shortlist = shortlist.filter(
      (lane, place) => place === 0 || (lanes[lane].coarsened && scores[lane] - unsplit > RIVAL_SHARE * leaf.gain),
    );
  }

  /** Writes the leaf's best split at the word `split`, and returns the sums of its left side, if there is one. */
  choose(leaf: Leaf, split: number): Sums | undefined {
    const { layout, words, space, kernel } = this;
    const unsplit = this.unsplitScore(leaf);
    let best = unsplit + layout.recipe["min-gain"] * this.scale;
    let left: Sums | undefined;
    for (const index of leaf.shortlist) {
      const lane = layout.slots.lanes[index];
      const column = layout.columns + index * layout.rows;
      const length = kernel.listRows(leaf.first, leaf.end, column, lane.binLimit, space.list);
      const lastItem = (space.list + (length - 1) * RECORD_BYTES) / 4;
      const missing = !lane.categorical && words[lastItem + 3] === MISSING_BIN;
      if (lane.categorical) this.sortCategories(length);
      // The list ends with the missing values. A copy before it makes a second list that starts with them.
      if (missing) words.copyWithin((space.list - RECORD_BYTES) / 4, lastItem, lastItem + 4);
      for (let list = space.list; list >= space.list - (missing ? RECORD_BYTES : 0); list -= RECORD_BYTES) {
        const score = this.bestCut(list, length, leaf, leaf.count, this.leastHessian, layout.recipe["min-leaf"]);
        if (score <= best) continue;
        best = score;
        const sums = space.sums / 4;
        left = { hessian: words[sums], gradient: words[sums + 1], count: words[sums + 2] };
        const heavierRight = 2 * left.hessian < leaf.hessian;
        const cut = words[sums + 3];
        if (lane.categorical) this.writeCategories(split, list, cut, length, heavierRight);
        else this.writeRange(split, list, cut, missing ? list === space.list : heavierRight);
        words[split + Split.column] = column;
        words[split + Split.feature] = lane.feature;
        this.floats[split + Split.gain] = (score - unsplit) / this.scale;
      }
    }
    return left;
  }

  private unsplitScore({ gradient, hessian }: Sums): number {
    return Math.max(0, Math.abs(gradient) - this.l1) ** 2 / (hessian + this.l2);
  }

  private bestCut(list: number, length: number, sums: Sums, count: number, hessian: number, leastCount: number) {
    const { l1, l2, space } = this;
    return this.kernel.bestCut(
      list,
      length,
      sums.gradient,
      sums.hessian,
      count,
      l1,
      l2,
      hessian,
      leastCount,
      space.sums,
    );
  }

  private sortCategories(length: number): void {
    const smoothing = CATEGORY_SMOOTHING * this.layout.meanWeight * this.scale;
    this.kernel.sortByStep(this.space.list, length, smoothing, this.space.keys);
  }

  private rateCategories(leaf: Leaf, index: number, leastHessian: number): number {
    const { firstSlot, width } = this.layout.slots.lanes[index];
    const length = this.kernel.listBins(leaf.histogram + firstSlot * SLOT_BYTES, width, this.space.list);
    this.sortCategories(length);
    return this.bestCut(this.space.list, length, leaf, length, leastHessian, 1);
  }

  private binAt(list: number, index: number): number {
    return this.words[(list + index * RECORD_BYTES) / 4 + 3];
  }

  /** Categories that the leaf has not seen follow the heavier side. */
  private writeCategories(split: number, list: number, cut: number, length: number, heavierRight: boolean): void {
    const { words } = this;
    words.fill(heavierRight ? -1 : 0, split + Split.set, split + Split.column);
    for (let index = heavierRight ? 0 : cut; index < (heavierRight ? cut : length); index++) {
      const bin = this.binAt(list, index);
      words[split + Split.set + (bin >> 5)] ^= 1 << bin;
    }
    words[split + Split.span] = 0;
  }

  /** Cuts midway between the two sides' nearest bins. Missing values against all others leave nothing to halve. */
  private writeRange(split: number, list: number, cut: number, missingRight: boolean): void {
    const { words } = this;
    const above = this.binAt(list, cut);
    const low = above === MISSING_BIN ? MISSING_BIN : (this.binAt(list, cut - 1) + above + 1) >> 1;
    for (let word = 0; word < 8; word++) {
      words[split + Split.set + word] = low >= 32 * (word + 1) ? 0 : -1 << Math.max(0, low - 32 * word);
    }
    if (!missingRight) words[split + Split.set + 7] &= 0x7fffffff;
    words[split + Split.low] = low;
    words[split + Split.span] = MISSING_BIN - low + Number(missingRight);
  }
}
