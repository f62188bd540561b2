const KEY_LETTERS = 3;
const NONE: readonly string[] = [];

/** The entries of a list that is written as text with white space between them. */
export function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

export function isLowerCase(code: number): boolean {
  return code >= 97 && code <= 122;
}

function keyAt(text: string, at: number): number {
  return ((text.charCodeAt(at) & 31) << 10) | ((text.charCodeAt(at + 1) & 31) << 5) | (text.charCodeAt(at + 2) & 31);
}

/** Finds listed words in lower-case text in one pass, looking them up by their first three letters. */
export class WordFinder {
  private readonly groupOfKey = new Uint16Array(1 << (5 * KEY_LETTERS));
  private readonly groups: string[][] = [[]];

  /** A word with fewer letters than `shortestInsideWord` is found only where no letter touches it. */
  constructor(
    words: readonly string[],
    private readonly shortestInsideWord = 0,
  ) {
    for (const word of words.toSorted((a, b) => b.length - a.length)) {
      const key = keyAt(word, 0);
      this.groupOfKey[key] ||= this.groups.push([]) - 1;
      this.groups[this.groupOfKey[key]].push(word);
    }
  }

  /** Each word once, in order of first appearance. */
  find(text: string): readonly string[] {
    let found = NONE;
    for (let at = 0; at + KEY_LETTERS <= text.length; at++) {
      const group = this.groupOfKey[keyAt(text, at)];
      if (group === 0) continue;
      const word = this.wordAt(text, at, this.groups[group]);
      if (!word) continue;
      if (!found.includes(word)) found = [...found, word];
      at += word.length - 1;
    }
    return found;
  }

  private wordAt(text: string, at: number, candidates: readonly string[]): string | undefined {
    for (const word of candidates) {
      if (!text.startsWith(word, at)) continue;
      if (word.length >= this.shortestInsideWord) return word;
      if (!isLowerCase(text.charCodeAt(at - 1)) && !isLowerCase(text.charCodeAt(at + word.length))) return word;
    }
    return undefined;
  }
}
