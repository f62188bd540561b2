import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { packageFile } from "../../core/package-file.ts";

// What ordinary names are like. models/compromise.md describes the files, each of which is read when first needed.

const WORD = { shortest: 3, longest: 12 };
/** The letter model's symbols are the edge of a label, a to z, any digit, a hyphen, and anything else. */
const SYMBOLS = 30;
const STEPS_PER_BIT = 8;
const SYMBOL_OF = new Uint8Array(256).fill(SYMBOLS - 1).fill(27, 48, 58);
for (const [symbol, character] of [...".abcdefghijklmnopqrstuvwxyz0-"].entries())
  SYMBOL_OF[character.charCodeAt(0)] = symbol;

const read = (name: string): Uint8Array<ArrayBuffer> =>
  new Uint8Array(readFileSync(packageFile(`models/names/${name}`)));

/** A set of texts, kept as their sorted checksums. */
function checksumSet(name: string): (text: string) => boolean {
  let sums: Uint32Array | undefined;
  return (text) => {
    sums ??= new Uint32Array(read(name).buffer);
    const sum = crc32(text);
    let low = 0;
    for (let high = sums.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (sums[middle] < sum) low = middle + 1;
      else high = middle;
    }
    return sums[low] === sum;
  };
}

export const isPopular = checksumSet("popular.bin");
const isWord = checksumSet("words.bin");
let letters: Uint8Array | undefined;

/** The bits that each character takes, given the two before it: about 3.5 in names that people choose, and 6 in random ones. */
export function surpriseOf(labels: string): number {
  letters ??= read("letters.bin");
  let [context, steps] = [0, 0];
  for (let at = 0; at <= labels.length; at++) {
    const symbol = at < labels.length ? SYMBOL_OF[labels.charCodeAt(at) & 255] : 0;
    steps += letters[context * SYMBOLS + symbol];
    context = symbol === 0 ? 0 : (context % SYMBOLS) * SYMBOLS + symbol;
  }
  return steps / STEPS_PER_BIT / (labels.length + 1);
}

/** The most of a label that English words can cover, as a share. A hyphen counts as covered. */
export function wordShareOf(label: string): number {
  const covered = [0];
  for (let end = 1; end <= label.length; end++) {
    covered[end] = covered[end - 1] + Number(label[end - 1] === "-");
    for (let start = Math.max(0, end - WORD.longest); start <= end - WORD.shortest; start++) {
      const reach = covered[start] + end - start;
      if (reach > covered[end] && isWord(label.slice(start, end))) covered[end] = reach;
    }
  }
  return covered[label.length] / label.length;
}
