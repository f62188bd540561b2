import { ADDRESS_WORDS, Network } from "../../core/address.ts";

const REGISTER_BITS = 8;
export const REGISTERS = 1 << REGISTER_BITS;
const POWERS_OF_HALF = Float64Array.from({ length: 256 }, (_, rank) => 2 ** -rank);

/** Counts distinct hashes in fixed space (HyperLogLog), to about 7%. Merging is exact. */
export class DistinctCount {
  readonly registers = new Uint8Array(REGISTERS);
  readonly words = new Int32Array(this.registers.buffer);

  add(hash: number): void {
    const register = hash & (REGISTERS - 1);
    const rank = Math.clz32(hash | (REGISTERS - 1)) + 1;
    if (rank > this.registers[register]) this.registers[register] = rank;
  }

  merge(other: DistinctCount): void {
    // Most registers of most sketches are empty, so they are passed over four at a time.
    for (let word = 0; word < other.words.length; word++) {
      if (other.words[word] === 0) continue;
      for (let at = 4 * word; at < 4 * word + 4; at++)
        this.registers[at] = Math.max(this.registers[at], other.registers[at]);
    }
  }

  estimate(): number {
    let sum = 0;
    let empty = 0;
    for (let word = 0; word < this.words.length; word++) {
      if (this.words[word] === 0) empty += 4;
      else {
        for (let at = 4 * word; at < 4 * word + 4; at++) {
          if (this.registers[at] === 0) empty++;
          else sum += POWERS_OF_HALF[this.registers[at]];
        }
      }
    }
    const raw = ((0.7213 / (1 + 1.079 / REGISTERS)) * REGISTERS * REGISTERS) / (sum + empty);
    // While many registers are empty, their number is the better guide.
    return Math.round(raw <= 2.5 * REGISTERS && empty > 0 ? REGISTERS * Math.log(REGISTERS / empty) : raw);
  }

  clear(): void {
    this.registers.fill(0);
  }
}

export const TOP_PLACES = 4;

/** The heaviest few keys in fixed space (Space-Saving). Any key with over a quarter of the weight is among them. */
export class TopKeys {
  readonly keys = new Int32Array(TOP_PLACES);
  /** What each key surely has: its weight since it took its place. */
  readonly weights = new Float64Array(TOP_PLACES);
  /** What it may have, counting the keys that it displaced. */
  readonly bounds = new Float64Array(TOP_PLACES);

  /** Returns the key's place. */
  add(key: number, weight: number, bound = weight): number {
    const { keys, weights, bounds } = this;
    let place = 0;
    for (let other = 0; other < TOP_PLACES; other++) {
      if (keys[other] === key) {
        weights[other] += weight;
        bounds[other] += bound;
        return other;
      }
      if (bounds[other] < bounds[place]) place = other;
    }
    keys[place] = key;
    weights[place] = weight;
    bounds[place] += bound;
    return place;
  }

  merge(other: TopKeys, onPlaced?: (place: number, otherPlace: number) => void): void {
    for (let from = 0; from < TOP_PLACES; from++) {
      if (other.bounds[from] === 0) continue;
      const place = this.add(other.keys[from], other.weights[from], other.bounds[from]);
      onPlaced?.(place, from);
    }
  }

  heaviest(): number {
    let best = 0;
    for (let place = 1; place < TOP_PLACES; place++) if (this.weights[place] > this.weights[best]) best = place;
    return best;
  }

  /** The weight of the listed keys that `includes` accepts. */
  weightOf(includes: (key: number) => boolean): number {
    let sum = 0;
    for (let place = 0; place < TOP_PLACES; place++) if (includes(this.keys[place])) sum += this.weights[place];
    return sum;
  }

  clear(): void {
    for (let place = 0; place < TOP_PLACES; place++) this.keys[place] = this.weights[place] = this.bounds[place] = 0;
  }
}

/** The smallest CIDR range that covers every address added. */
export class CoveringRange {
  readonly words = new Int32Array(ADDRESS_WORDS);
  /** -1 while empty. */
  prefixBits = -1;

  add(words: Int32Array, at: number, prefixBits = 128): void {
    if (this.prefixBits < 0) {
      for (let word = 0; word < ADDRESS_WORDS; word++) this.words[word] = words[at + word];
      this.prefixBits = prefixBits;
      return;
    }
    let word = 0;
    while (word < ADDRESS_WORDS - 1 && this.words[word] === words[at + word]) word++;
    const shared = 32 * word + Math.clz32(this.words[word] ^ words[at + word]);
    this.prefixBits = Math.min(this.prefixBits, prefixBits, shared);
  }

  merge(other: CoveringRange): void {
    if (other.prefixBits >= 0) this.add(other.words, 0, other.prefixBits);
  }

  toNetwork(): Network {
    return new Network(this.words, this.prefixBits);
  }

  clear(): void {
    this.prefixBits = -1;
  }
}

export function coveringNetwork(first: Network, second: Network): Network {
  const range = new CoveringRange();
  for (const { words, prefixBits } of [first, second]) range.add(words, 0, prefixBits);
  return range.toNetwork();
}
