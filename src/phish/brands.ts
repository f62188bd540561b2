import { BRANDS, type Brand } from "./lists/sites.ts";
import { WordFinder } from "./word-finder.ts";

/** Shorter names occur inside other words by chance, so they count only when they stand alone. */
const SHORTEST_INSIDE_WORD = 6;
const SHORTEST_MISSPELT = 6;
const SHORTEST_DISGUISED = 4;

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

/** The word changed at each letter in turn. The first letter, which people notice, stays. */
function respellings(word: string, change: (letter: string, after: string) => string): string[] {
  return [...word.slice(1)].map((letter, index) => word.slice(0, index + 1) + change(letter, word.slice(index + 2)));
}

const doubled = (word: string): string[] => respellings(word, (letter, after) => letter + letter + after);
const swapped = (word: string): string[] =>
  respellings(word, (letter, after) => after.slice(0, 1) + letter + after.slice(1));
/** Without its last letter a name is too often a word, as "correo" is. */
const shortened = (word: string): string[] => respellings(word, (_, after) => after).slice(0, -1);

function byOutline(shortest: number, spellings: (name: string) => string[]): Map<string, Brand> {
  const brands = BRANDS.filter(({ name }) => name.length >= shortest);
  return new Map(brands.flatMap((brand) => spellings(brand.name).map((spelling) => [outline(spelling), brand])));
}

const BY_NAME = new Map(BRANDS.map((brand) => [brand.name, brand]));
const BY_DISGUISE = new Map([
  ...byOutline(SHORTEST_MISSPELT, (name) => [...doubled(name), ...swapped(name)]),
  ...byOutline(SHORTEST_DISGUISED, (name) => [name]),
]);
const BY_SLIP = byOutline(SHORTEST_MISSPELT, shortened);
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
  /** Spelt with look-alike, doubled or swapped letters, which is no accident; a dropped letter may make another word. */
  readonly disguised: boolean;
}

/** A word among a host's labels that resembles a brand's name without being it. */
export function imitatedBrand(labels: string): Imitation | undefined {
  for (const word of labels.split(/[.-]/)) {
    if (word.length < SHORTEST_DISGUISED || BY_NAME.has(word)) continue;
    const shape = outline(word);
    const disguised = BY_DISGUISE.get(shape);
    const brand = disguised ?? BY_SLIP.get(shape);
    if (!brand) continue;
    const mayBeWord = word.length < SHORTEST_MISSPELT && /^[a-z]+$/.test(word);
    return { brand, word, disguised: disguised !== undefined && !mayBeWord };
  }
  return undefined;
}
