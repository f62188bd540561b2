import { isLowerCase } from "../lexicon/word-finder.ts";

/** The edge of a name, 26 letters, any digit, and anything else. */
export const SYMBOLS = 29;
const [EDGE, DIGIT, OTHER] = [0, 27, 28];
/** A character and the three before it. */
const ORDER = 4;
export const SEQUENCES = SYMBOLS ** ORDER;
const CONTEXTS = SEQUENCES / SYMBOLS;
export const STEPS_PER_NAT = 16;

/**
 * Two character language models, of legitimate names and of phishing ones. For each sequence in turn it holds how
 * surprising the last character is to the one and to the other, in a byte each.
 */
export type Spelling = Uint8Array;

const sequences = new Int32Array(256);
const views = Array.from({ length: sequences.length + 1 }, (_, length) => sequences.subarray(0, length));

/** The sequence that ends at each character of a name, and at its end. Valid until the next call. */
export function sequencesOf(name: string): Int32Array {
  const length = Math.min(name.length + 1, sequences.length);
  let sequence = EDGE;
  for (let at = 0; at < length; at++) {
    const code = at < name.length ? name.charCodeAt(at) : 0;
    const symbol = isLowerCase(code) ? code - 96 : code >= 48 && code <= 57 ? DIGIT : code === 0 ? EDGE : OTHER;
    sequence = (sequence % CONTEXTS) * SYMBOLS + symbol;
    sequences[at] = sequence;
  }
  return views[length];
}

/** How unlike a legitimate name this one is, in all and for each character, and the log odds that phishing spells it so. */
export function surprise(spelling: Spelling, name: string): { total: number; mean: number; logOdds: number } {
  const found = sequencesOf(name);
  let legitimate = 0;
  let phishing = 0;
  for (let at = 0; at < found.length; at++) {
    legitimate += spelling[2 * found[at]];
    phishing += spelling[2 * found[at] + 1];
  }
  const total = legitimate / STEPS_PER_NAT;
  return { total, mean: total / found.length, logOdds: total - phishing / STEPS_PER_NAT };
}
