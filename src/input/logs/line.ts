import { viewOf } from "../packets/view-of.ts";

const EACH_BYTE = 0x01010101;
const LOW_BITS = 0x7f7f7f7f;
/** Multiplying by it brings the lowest bits of four bytes together at the top. */
const GATHER = 0x10204080;

/** The top bit of each byte of `word` that is `code`. */
function matchesIn(word: number, code: number): number {
  const differences = word ^ Math.imul(code, EACH_BYTE);
  return ~(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
}

export const lowestBit = (bits: number): number => 31 - Math.clz32(bits & (~bits + 1));

/** One line within a chunk, read four bytes at a time. One instance is reused. */
export class Line {
  bytes: Buffer = Buffer.alloc(0);
  start = 0;
  end = 0;
  private view = viewOf(this.bytes);
  private lastWord = -4;

  set(bytes: Buffer, start: number, end: number): this {
    if (bytes !== this.bytes) {
      this.bytes = bytes;
      this.view = viewOf(bytes);
      this.lastWord = bytes.length - 4;
    }
    this.start = start;
    this.end = end;
    return this;
  }

  /** With a character for each byte. */
  text(from = this.start, to = this.end): string {
    return this.bytes.toString("latin1", from, to);
  }

  /** -1 beyond the line's end. */
  byte(at: number): number {
    return at < this.end ? this.bytes[at] : -1;
  }

  /** Four bytes, the first of them lowest. Those beyond the line's end may be anything. */
  word(at: number): number {
    return at <= this.lastWord ? this.view.getInt32(at, true) : this.partialWord(at);
  }

  /** The place of the first of either byte, or `to`. */
  find(one: number, other: number, from: number, to = this.end): number {
    for (let at = from; at < to; at += 4) {
      const word = this.word(at);
      const found = matchesIn(word, one) | matchesIn(word, other);
      if (found !== 0) return Math.min(to, at + (lowestBit(found) >> 3));
    }
    return to;
  }

  /** A bit for each of the 32 bytes from `from` on that is `code`. A branch for each byte would often be mispredicted. */
  placesOf(code: number, from: number): number {
    const { view } = this;
    const isWhole = from + 28 <= this.lastWord;
    let found = 0;
    for (let at = 0; at < 32; at += 4) {
      const word = isWhole ? view.getInt32(from + at, true) : this.word(from + at);
      found |= (Math.imul(matchesIn(word, code) >>> 7, GATHER) >>> 28) << at;
    }
    return found & (-1 >>> Math.max(0, from + 32 - this.end));
  }

  /** The number that a stretch spells; -1 unless it is all digits. */
  digits(from: number, to: number): number {
    let value = 0;
    for (let at = from, count = ((to - from - 1) & 3) + 1; at < to; at += count, count = 4) {
      // Shifting out the bytes that follow brings in leading zeros.
      const four = (this.word(at) ^ 0x30303030) << (32 - 8 * count);
      if (((four + 0x06060606) | four) & 0xf0f0f0f0) return -1;
      const pairs = (Math.imul(four, 10) + (four >> 8)) & 0x00ff00ff;
      value = 10_000 * value + (100 * (pairs & 255) + (pairs >> 16));
    }
    return value;
  }

  /** A hash of `count` whole words. Its top bits are the best mixed. */
  hash(from: number, count: number, seed: number): number {
    const { view } = this;
    let hash = seed;
    for (let word = 0; word < count; word++)
      hash = (((hash << 5) | (hash >>> 27)) + view.getInt32(from + 4 * word, true)) | 0;
    return Math.imul(hash ^ (hash >>> 15), 0x9e3779b1);
  }

  /** Whether `count` whole words are those at `at` in `words`. */
  holds(from: number, count: number, words: Int32Array, at: number): boolean {
    const { view } = this;
    for (let word = 0; word < count; word++)
      if (view.getInt32(from + 4 * word, true) !== words[at + word]) return false;
    return true;
  }

  private partialWord(at: number): number {
    let word = 0;
    for (let place = this.bytes.length - 1; place >= at; place--) word = (word << 8) | this.bytes[place];
    return word;
  }
}
