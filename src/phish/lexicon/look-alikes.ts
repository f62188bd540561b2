import { isLowerCase } from "./word-finder.ts";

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
/** For each character code, that of the letter which it passes for, or 0. */
const PLAIN_LETTER = new Uint8Array(1 << 16);
for (const [plain, others] of Object.entries(LOOK_ALIKES))
  for (const other of others) PLAIN_LETTER[other.charCodeAt(0)] = plain.charCodeAt(0);
const PAIRS = /rn|vv/;

/** Spells text so that words which look the same are the same. */
export function outline(text: string): string {
  const unaccented = /[^ -~]/.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text;
  let plain = "";
  let copied = 0;
  for (let at = 0; at < unaccented.length; at++) {
    const letter = PLAIN_LETTER[unaccented.charCodeAt(at)];
    if (letter === 0) continue;
    plain += unaccented.slice(copied, at) + String.fromCharCode(letter);
    copied = at + 1;
  }
  plain += unaccented.slice(copied);
  return PAIRS.test(plain) ? plain.replaceAll("rn", "m").replaceAll("vv", "w") : plain;
}

/** The letters that `outline` may join or part. */
const PAIRED = [..."rnmvw"].reduce((bits, letter) => bits | (1 << (letter.charCodeAt(0) - 97)), 0);

/** A number that a word shares with its outline, and which is far quicker to find. -1 if it has other than ASCII. */
export function sketch(word: string): number {
  let hash = 0;
  for (let at = 0; at < word.length; at++) {
    const code = word.charCodeAt(at);
    if (code > 126) return -1;
    const letter = PLAIN_LETTER[code] || code;
    if (!(isLowerCase(letter) && (PAIRED >> (letter - 97)) & 1)) hash = (hash * 31 + letter) & 0xffffff;
  }
  return hash;
}

/** The word changed at each letter in turn. The first letter, which people notice, stays. */
function respellings(word: string, change: (letter: string, after: string) => string): string[] {
  return [...word.slice(1)].map((letter, index) => word.slice(0, index + 1) + change(letter, word.slice(index + 2)));
}

export const doubled = (word: string): string[] => respellings(word, (letter, after) => letter + letter + after);
export const swapped = (word: string): string[] =>
  respellings(word, (letter, after) => after.slice(0, 1) + letter + after.slice(1));
/** Without its last letter a name is too often a word, as "correo" is. */
export const shortened = (word: string): string[] => respellings(word, (_, after) => after).slice(0, -1);

const SCRIPTS = Object.entries({ Cyrillic: /\p{sc=Cyrillic}/u, Greek: /\p{sc=Greek}/u, Armenian: /\p{sc=Armenian}/u });

/** A letter that only looks like another cannot be told from it on a screen, so its code point is given. */
function nameLetters(letters: string): string {
  if (/^\d$/.test(letters)) return `the digit ${letters}`;
  if (/^[ -~]+$/.test(letters)) return `"${letters}"`;
  const script = SCRIPTS.find(([, pattern]) => pattern.test(letters))?.[0];
  const codes = [...letters].map((letter) => `U+${letter.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
  return `${script ? `the ${script} ` : ""}"${letters}" (${codes.join(" ")})`;
}

/** Says how `word` differs from the `name` that it resembles, letter by letter. */
export function describeRespelling(word: string, name: string): string {
  const changes = new Set<string>();
  const same = (written: string, meant: string): boolean => outline(written) === outline(meant);
  let [written, meant] = [word, name];
  const pass = (taken: number, given: number, change?: string): void => {
    if (change) changes.add(change);
    [written, meant] = [written.slice(taken), meant.slice(given)];
  };
  while (written !== meant) {
    const sizes = [
      [1, 1],
      [2, 1],
      [1, 2],
    ].find(([one, other]) => same(written.slice(0, one), meant.slice(0, other)));
    if (sizes) {
      const [used, usual] = [written.slice(0, sizes[0]), meant.slice(0, sizes[1])];
      pass(sizes[0], sizes[1], used === usual ? undefined : `${nameLetters(used)} stands for "${usual}"`);
    } else if (meant.length > 1 && same(written, meant[1] + meant[0] + meant.slice(2))) {
      pass(2, 2, `"${meant[0]}" and "${meant[1]}" are swapped`);
    } else if (written.length > meant.length) pass(1, 0, `${nameLetters(written[0])} is added`);
    else pass(0, 1, `"${meant[0]}" is missing`);
  }
  return [...changes].join(", and ");
}
