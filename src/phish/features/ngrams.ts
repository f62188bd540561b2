import { isLowerCase } from "../lexicon/word-finder.ts";

export const NGRAM_BUCKETS = 1 << 19;
const SHORTEST = 2;
const LONGEST = 5;
const READ_CHARACTERS = 160;
const EDGE = 47;
const ANY_DIGIT = 48;
const BUCKET_SHIFT = 32 - Math.log2(NGRAM_BUCKETS);

const codes = new Int32Array(READ_CHARACTERS + 2);
const buckets = new Int32Array(codes.length * (LONGEST - SHORTEST + 2));
/** The start of `buckets` at each length, since making a view takes longer than hashing a short text. */
const views: Int32Array[] = new Array(buckets.length + 1);
const firstBuckets = (count: number): Int32Array => (views[count] ??= buckets.subarray(0, count));
const bucketOf = (hash: number): number => Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> BUCKET_SHIFT;
const extend = (hash: number, code: number): number => Math.imul(hash ^ code, 0x01000193);

/** The buckets of a text's n-grams and whole words, all digits counting as one. Valid until the next call. */
export function hashNgrams(text: string): Int32Array {
  if (text === "") return firstBuckets(0);
  const length = Math.min(text.length, READ_CHARACTERS) + 2;
  for (let at = 1; at < length - 1; at++) {
    const code = text.charCodeAt(at - 1);
    codes[at] = code >= 48 && code <= 57 ? ANY_DIGIT : code;
  }
  codes[0] = EDGE;
  codes[length - 1] = EDGE;
  let count = 0;
  let word = 0;
  for (let start = 0; start < length; start++) {
    let hash = extend(0x811c9dc5, codes[start]);
    for (let at = start + 1, end = Math.min(length, start + LONGEST); at < end; at++) {
      hash = extend(hash, codes[at]);
      buckets[count++] = bucketOf(hash);
    }
    const inWord = isLowerCase(codes[start]);
    if (!inWord && word !== 0) buckets[count++] = bucketOf(word);
    word = inWord ? extend(word || 1, codes[start]) : 0;
  }
  return firstBuckets(count);
}

/** A number for each bucket, stored in one byte. */
export interface NgramTable {
  readonly values: Int8Array;
  readonly scale: number;
}
