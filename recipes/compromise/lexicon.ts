import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { ROOT } from "../../bench/support/inputs.ts";
import { englishWords, namesIn, partsOf } from "./names.ts";

/** Cloudflare Radar's list is for non-commercial use only, and Tranco's is partly made from it, so neither can be shipped. */
const POPULAR_LISTS = ["benign-cisco_top20k", "benign-opendns-top"];
/** Popular, but they let anyone run a name server or see look-ups under them, or are set aside for examples. */
const OPEN_TO_ALL = new Set(
  `example.com example.net example.org mooo.com chickenkiller.com crabdance.com ignorelist.com jumpingcrab.com
  strangled.net twilightparadox.com us.to uk.to yi.org oast.fun oast.live oast.me oast.online oast.pro oast.site
  interact.sh burpcollaborator.net oastify.com dnslog.cn ceye.io canarytokens.com nip.io sslip.io`.split(/\s+/),
);
/** The first stands for the edge of a label, 0 for any digit, and the last for anything else. */
const SYMBOLS = ".abcdefghijklmnopqrstuvwxyz0-?";
const STEPS_PER_BIT = 8;
/** How many times a context must have been seen to count as much as the shorter one. */
const SMOOTHING = 10;

const checksums = (texts: Iterable<string>): Uint32Array => Uint32Array.from(texts, (text) => crc32(text)).sort();
const symbolOf = (character: string): number =>
  (SYMBOLS.indexOf(character.replace(/\d/, "0")) + SYMBOLS.length) % SYMBOLS.length;

/** For each two symbols and a third, the bits that the third takes after them. */
function letterModel(labels: Iterable<string>): Uint8Array {
  const size = SYMBOLS.length;
  const counts = [1, 2, 3].map((order) => new Float64Array(size ** order));
  for (const label of labels) {
    let run = 0;
    for (const character of `${label}.`) {
      run = (run * size + symbolOf(character)) % size ** 3;
      for (const table of counts) table[run % table.length]++;
    }
  }
  const chanceOf = (run: number): number =>
    counts.reduce((shorter, table) => {
      const at = run % table.length;
      const seen = table.subarray(at - (at % size), at - (at % size) + size).reduce((sum, count) => sum + count);
      return (table[at] + SMOOTHING * shorter) / (seen + SMOOTHING);
    }, 1 / size);
  return Uint8Array.from(counts[2], (_, run) => Math.min(255, Math.round(-STEPS_PER_BIT * Math.log2(chanceOf(run)))));
}

export function writeLexicon(): void {
  const parsed = POPULAR_LISTS.flatMap(namesIn).map(partsOf);
  const popular = new Set(parsed.flatMap(({ domain }) => (domain && !OPEN_TO_ALL.has(domain) ? domain : [])));
  const labels = new Set(
    parsed.flatMap(({ domainWithoutSuffix: label, isPrivate }) => (label && !isPrivate ? label : [])),
  );
  const files = { popular: checksums(popular), words: checksums(englishWords()), letters: letterModel(labels) };
  mkdirSync(join(ROOT, "models/names"), { recursive: true });
  for (const [name, values] of Object.entries(files)) writeFileSync(join(ROOT, `models/names/${name}.bin`), values);
  console.log(`lexicon: ${popular.size} popular domains, ${files.words.length} words.`);
}
