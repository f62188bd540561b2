const KEY_LETTERS = 3;
const KEYS = 1 << (5 * KEY_LETTERS);
const NONE: readonly string[] = [];

/** The entries of a list that is written as text with white space between them. */
export function words(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

export function isLowerCase(code: number): boolean {
  return code >= 97 && code <= 122;
}

/** Reading outside a string would put the whole loop on a slow path. */
const hasLetterAt = (text: string, at: number): boolean =>
  at >= 0 && at < text.length && isLowerCase(text.charCodeAt(at));

const nextKey = (key: number, code: number): number => ((key << 5) | (code & 31)) & (KEYS - 1);

/** Finds listed words in lower-case text in one pass, looking them up by their first three letters. */
export class WordFinder {
  private readonly groupOfKey = new Uint16Array(KEYS);
  private readonly groups: string[][] = [[]];

  /** A word with fewer letters than `shortestInsideWord` is found only where no letter touches it. */
  constructor(
    words: readonly string[],
    private readonly shortestInsideWord = 0,
  ) {
    for (const word of words.toSorted((a, b) => b.length - a.length)) {
      let key = 0;
      for (let at = 0; at < KEY_LETTERS; at++) key = nextKey(key, word.charCodeAt(at));
      this.groupOfKey[key] ||= this.groups.push([]) - 1;
      this.groups[this.groupOfKey[key]].push(word);
    }
  }

  /** Each word once, in order of first appearance. */
  find(text: string): readonly string[] {
    let found = NONE;
    let key = 0;
    let from = 0;
    for (let end = 0; end < text.length; end++) {
      key = nextKey(key, text.charCodeAt(end));
      const at = end + 1 - KEY_LETTERS;
      const group = this.groupOfKey[key];
      if (group === 0 || at < from) continue;
      const word = this.wordAt(text, at, this.groups[group]);
      if (!word) continue;
      if (!found.includes(word)) found = [...found, word];
      from = at + word.length;
    }
    return found;
  }

  private wordAt(text: string, at: number, candidates: readonly string[]): string | undefined {
    for (const word of candidates) {
      if (!text.startsWith(word, at)) continue;
      if (word.length >= this.shortestInsideWord) return word;
      if (!hasLetterAt(text, at - 1) && !hasLetterAt(text, at + word.length)) return word;
    }
    return undefined;
  }
}
