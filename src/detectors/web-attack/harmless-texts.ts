import { SECRET_SEED } from "../../core/random.ts";

const SLOTS = 1 << 15;
const LOW_BITS = 21;

/**
 * Remembers the parts of requests in which nothing was found, since a site's visitors send the same paths, headers and
 * cookies over and over. It keeps only secretly seeded hashes of 53 bits, so it holds no secret and cannot be led astray.
 */
export class HarmlessTexts {
  private readonly hashes = new Float64Array(SLOTS).fill(Number.NaN);

  /** `reading` tells apart the ways in which one text can be read. */
  hash(text: string, reading: number, from = 0, to = text.length): number {
    let high = SECRET_SEED + reading;
    let low = ~SECRET_SEED;
    for (let at = from; at < to; at++) {
      const code = text.charCodeAt(at);
      high = Math.imul(high ^ code ^ (high >>> 15), 0x9e3779b1);
      low = Math.imul(low ^ code ^ (low >>> 13), 0x85ebca6b);
    }
    return high * 2 ** LOW_BITS + (low >>> (32 - LOW_BITS));
  }

  has(hash: number): boolean {
    return this.hashes[hash & (SLOTS - 1)] === hash;
  }

  add(hash: number): void {
    this.hashes[hash & (SLOTS - 1)] = hash;
  }
}
