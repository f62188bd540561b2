/** Differs in each process, so that nobody outside can craft keys that collide in a hash table. */
export const SECRET_SEED = (Math.random() * 2 ** 30) | 0;

/** Scrambles 32 bits so that near inputs give unrelated outputs. */
export function mix32(value: number): number {
  let mixed = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
  return mixed ^ (mixed >>> 15);
}

/** The seed of an independent stream, such as one tree's or one fold's, so scheduling cannot change results. */
export function deriveSeed(seed: number, stream: number): number {
  return mix32(mix32(seed) + Math.imul(stream + 1, 0x9e3779b9)) >>> 0;
}

/** Seeded random numbers (the sfc32 generator). Not for secrets. */
export class Random {
  private readonly state: Int32Array;

  constructor(seed: number) {
    this.state = Int32Array.of(deriveSeed(seed, 0), deriveSeed(seed, 1), deriveSeed(seed, 2), 1);
  }

  int32(): number {
    const state = this.state;
    const result = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + result;
    return result;
  }

  /** Uniform in [0, 1). */
  float(): number {
    return (this.int32() >>> 0) / 2 ** 32;
  }

  /** A whole number in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.float() * limit);
  }

  /** Standard normal. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.float())) * Math.cos(2 * Math.PI * this.float());
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)];
  }

  /** Shuffles in place. */
  shuffle<Items extends { length: number; [index: number]: unknown }>(items: Items): Items {
    for (let last = items.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      const moved = items[last];
      items[last] = items[other];
      items[other] = moved;
    }
    return items;
  }
}
