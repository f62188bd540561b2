import type { Random } from "../../core/random.ts";
import type { BoostingKernel } from "./kernel.ts";
import type { Layout, Workspace } from "./layout.ts";

/** Gradient sampling aims at no fewer rows than this, so small tables are used whole. */
const FEWEST_ROWS = 8192;
/** A row whose residual is a tenth of this is drawn at most one time in ten. */
const NEGLIGIBLE_RESIDUAL = 0.03;
const MOST_RUNS_SKIPPED = 8;
const QUANTILE_PROBES = 512;
const ALWAYS = -1;
const NEVER = 2;

/** A row's chance is its weight times `perWeight + perGradient * |residual|`, or 1 above `certainAbove`. */
interface Chances {
  readonly perWeight: number;
  readonly perGradient: number;
  readonly certainAbove: number;
}

/** Draws the rows of one tree. Each stands for those that were passed over, so sums keep their expected values. */
export class Sampler {
  private readonly layout: Layout;
  private readonly space: Workspace;
  private readonly kernel: BoostingKernel;

  constructor(layout: Layout, space: Workspace, kernel: BoostingKernel) {
    this.layout = layout;
    this.space = space;
    this.kernel = kernel;
  }

  /** Writes a record for each row drawn, and returns how many. */
  draw(label: number, probabilities: number, random: Random): number {
    const { labels, weights, counts, rows, recipe } = this.layout;
    const { perWeight, perGradient, certainAbove } = this.chances(label, probabilities, random);
    return this.kernel.sampleRows(
      probabilities,
      labels,
      weights,
      counts,
      rows,
      label,
      perWeight,
      perGradient,
      certainAbove,
      recipe.secondOrder,
      random.int32(),
      this.space.keys,
      this.space.records,
    );
  }

  private chances(label: number, probabilities: number, random: Random): Chances {
    const { labels, weights, rows, recipe, meanWeight } = this.layout;
    switch (recipe.sampling) {
      case "none":
        return { perWeight: 0, perGradient: 0, certainAbove: ALWAYS };
      case "uniform":
        return { perWeight: recipe.sample / meanWeight, perGradient: 0, certainAbove: NEVER };
      case "one-side": {
        const share = Math.min(1, Math.max(recipe.sample, FEWEST_ROWS / rows - recipe.top) / (1 - recipe.top));
        const certainAbove = this.residualQuantile(label, probabilities, random);
        return { perWeight: share / meanWeight, perGradient: 0, certainAbove };
      }
      case "gradient": {
        const step = Math.min(MOST_RUNS_SKIPPED, Math.ceil(rows / FEWEST_ROWS));
        const total = this.kernel.sumResiduals(probabilities, labels, weights, rows, label, step);
        const wanted = Math.max(FEWEST_ROWS, recipe.sample * rows);
        const perGradient = Math.min(wanted / total, 1 / (NEGLIGIBLE_RESIDUAL * meanWeight));
        return { perWeight: 0, perGradient, certainAbove: NEVER };
      }
    }
  }

  /** The residual that the `top` share of rows exceed, estimated from a few of them. */
  private residualQuantile(label: number, address: number, random: Random): number {
    const { memory, rows, recipe } = this.layout;
    const probabilities = new Float32Array(memory.buffer, address, rows);
    const labels = new Int32Array(memory.buffer, this.layout.labels, rows);
    const sizes = new Float32Array(QUANTILE_PROBES);
    for (let probe = 0; probe < sizes.length; probe++) {
      const row = random.below(rows);
      sizes[probe] = Math.abs(probabilities[row] - Number(labels[row] === label));
    }
    return sizes.sort()[Math.floor((1 - recipe.top) * (sizes.length - 1))];
  }
}
