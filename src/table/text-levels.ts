import { isMissing } from "./cells.ts";
import type { Texts } from "./texts.ts";

const FIRST_SLOTS = 16;
/** Unknown to whoever wrote a file, who could otherwise make all its cells collide. Codes do not depend on it. */
const SEED = (Math.random() * 2 ** 32) | 0;

function absorb(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashOf(text: string, start: number, end: number): number {
  let hash = absorb(SEED, end - start);
  let at = start;
  for (; at + 1 < end; at += 2) hash = absorb(hash, text.charCodeAt(at) | (text.charCodeAt(at + 1) << 16));
  return absorb(hash, at < end ? text.charCodeAt(at) : 0);
}

function hashAll({ joined, bounds }: Texts): Int32Array {
  const hashes = new Int32Array(bounds.length - 1);
  for (let at = 0; at < hashes.length; at++) hashes[at] = hashOf(joined, bounds[at], bounds[at + 1]);
  return hashes;
}

const isVisibleAscii = (character: number): boolean => character > 0x20 && character < 0x7f;

/** A slice keeps all of the string that it was cut from in memory. */
const copyOf = (slice: string): string => ` ${slice}`.slice(1);

/**
 * Gives each distinct cell of a column a code, in order of appearance. A Map takes several times as long once cells
 * seldom repeat, since it needs a string for each and visits those that it passes.
 */
export class TextLevels {
  readonly values: string[] = [];
  /** Only keeps the compiler from dropping `prefetch`. */
  prefetched = 0;
  /** An open hash table of pairs: a level's hash, and its code plus 1. */
  private slots = new Int32Array(2 * FIRST_SLOTS);

  /** Spaces around a cell do not count, and one that marks a missing value gets -1. */
  code(cell: string): number {
    const { values } = this;
    const known = values.length;
    const text = cell.trim();
    const code = this.codeWithin(text, 0, text.length, hashOf(text, 0, text.length));
    if (code === known) values[code] = copyOf(text);
    return code;
  }

  codeAll(texts: Texts): Int32Array {
    const { joined, bounds } = texts;
    const { values } = this;
    const known = values.length;
    const codes = hashAll(texts);
    this.prefetch(codes);
    for (let at = 0; at < codes.length; at++) {
      const start = bounds[at];
      const end = bounds[at + 1];
      const trimmed =
        start < end && isVisibleAscii(joined.charCodeAt(start)) && isVisibleAscii(joined.charCodeAt(end - 1));
      codes[at] = trimmed ? this.codeWithin(joined, start, end, codes[at]) : this.code(joined.slice(start, end));
    }
    // Where most cells are new, little else is kept with them.
    if (2 * (values.length - known) < codes.length)
      for (let code = known; code < values.length; code++) values[code] = copyOf(values[code]);
    return codes;
  }

  /** Reads the slots and levels that a look-up will, in loops so short that the processor waits for many at once. */
  private prefetch(hashes: Int32Array): void {
    const { slots, values } = this;
    const mask = slots.length - 2;
    let read = 0;
    for (let at = 0; at < hashes.length; at++) read |= slots[hashes[at] & mask];
    for (let at = 0; at < hashes.length; at++) {
      const slot = hashes[at] & mask;
      if (slots[slot] === hashes[at] && slots[slot + 1] !== 0) read |= values[slots[slot + 1] - 1].charCodeAt(0);
    }
    this.prefetched = read;
  }

  private codeWithin(text: string, start: number, end: number, hash: number): number {
    const { slots, values } = this;
    const mask = slots.length - 2;
    let slot = hash & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] === hash && values[slots[slot + 1] - 1] === text.slice(start, end)) return slots[slot + 1] - 1;
    }
    const level = text.slice(start, end);
    if (isMissing(level)) return -1;
    slots[slot] = hash;
    slots[slot + 1] = values.push(level);
    if (4 * values.length > slots.length) this.grow();
    return values.length - 1;
  }

  private grow(): void {
    const old = this.slots;
    // Fresh memory that is read before it is written costs the system twice.
    const slots = new Int32Array(2 * old.length).fill(0);
    const mask = slots.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let slot = old[from] & mask;
      while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
      slots[slot] = old[from];
      slots[slot + 1] = old[from + 1];
    }
    this.slots = slots;
  }
}
