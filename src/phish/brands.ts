import { BRANDS, type Brand } from "./lists/sites.ts";
import { WordFinder } from "./word-finder.ts";

/** Shorter names occur inside other words by chance, so they count only when they stand alone. */
const SHORTEST_INSIDE_WORD = 6;
const SHORTEST_MISSPELT = 6;

/** Letters of other scripts, and digits, that pass for the Latin letter that they are listed under. */
const LOOK_ALIKES = {
  a: "аαɑ4",
  b: "ьвβ",
  c: "сϲ",
  d: "ԁđ",
  e: "еεё3",
  g: "ɡԍ9",
  h: "һн",
  j: "ј",
  k: "кκ",
  l: "i1іıιӏłɩ",
  m: "м",
  n: "пη",
  o: "0оοσøօ",
  p: "рρ",
  s: "ѕ5",
  t: "тτ",
  u: "υս",
  v: "νѵ",
  w: "ԝω",
  x: "хχ",
  y: "уγү",
};
const PLAIN_LETTER = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([plain, others]) => [...others].map((other) => [other, plain])),
);
const DISGUISED = new RegExp(`[${[...PLAIN_LETTER.keys()].join("")}]`, "g");

/** Spells text so that words which look the same are the same. */
function outline(text: string): string {
  const unaccented = /[^ -~]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text;
  return unaccented
    .replace(DISGUISED, (letter) => PLAIN_LETTER.get(letter) ?? letter)
    .replaceAll("rn", "m")
    .replaceAll("vv", "w");
}

/** The word with one letter doubled, dropped, or swapped with the next. Its first letter, which people notice, stays. */
export function slipsOf(word: string): string[] {
  return [...word.slice(1)].flatMap((letter, index) => {
    const [before, after] = [word.slice(0, index + 1), word.slice(index + 2)];
    return [before + letter + letter + after, before + after, before + after.slice(0, 1) + letter + after.slice(1)];
  });
}

const BY_NAME = new Map(BRANDS.map((brand) => [brand.name, brand]));
const BY_OUTLINE = new Map(BRANDS.filter(({ name }) => name.length > 3).map((brand) => [outline(brand.name), brand]));
const BY_SLIP = new Map(
  BRANDS.filter(({ name }) => name.length >= SHORTEST_MISSPELT).flatMap((brand) =>
    slipsOf(brand.name).map((slip) => [outline(slip), brand] as const),
  ),
);
const NAMES = new WordFinder(
  BRANDS.map((brand) => brand.name),
  SHORTEST_INSIDE_WORD,
);

/** A brand that lower-case `text` names, other than the owner of `domain`. */
export function borrowedBrand(text: string, domain: string): Brand | undefined {
  for (const name of NAMES.find(text)) {
    const brand = BY_NAME.get(name);
    if (!brand?.domains.includes(domain)) return brand;
  }
  return undefined;
}

export interface Imitation {
  readonly brand: Brand;
  readonly word: string;
  /** Spelt with look-alike characters, which is no accident, as against a slip that may be another word. */
  readonly disguised: boolean;
}

/** A word among a host's labels that resembles a brand's name without being it. */
export function imitatedBrand(labels: string): Imitation | undefined {
  for (const word of labels.split(/[.-]/)) {
    if (word.length < 4 || BY_NAME.has(word)) continue;
    const shape = outline(word);
    const disguised = BY_OUTLINE.get(shape);
    const brand = disguised ?? BY_SLIP.get(shape);
    if (!brand) continue;
    const mayBeWord = word.length < SHORTEST_MISSPELT && /^[a-z]+$/.test(word);
    return { brand, word, disguised: disguised !== undefined && !mayBeWord };
  }
  return undefined;
}
