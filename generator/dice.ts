import { Random } from "weir-ids";

/** Draws parameters from a seed. */
export class Dice {
  readonly random: Random;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  chance(probability: number): boolean {
    return this.random.float() < probability;
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.random.float();
  }

  /** Uniform in the logarithm, so each order of magnitude is as likely. */
  scale(low: number, high: number): number {
    return Math.exp(this.between(Math.log(low), Math.log(high)));
  }

  whole(low: number, high: number): number {
    return Math.round(this.scale(low, high));
  }

  pick<Item>(items: readonly Item[]): Item {
    return this.random.pick(items);
  }
}
