import { isLowerCase } from "../lexicon/word-finder.ts";

/** Counts that tell words from codes and random strings. */
export interface TextShape {
  length: number;
  letters: number;
  capitals: number;
  vowels: number;
  digits: number;
  hyphens: number;
  underscores: number;
  dots: number;
  slashes: number;
  /** Changes between letters and digits, or from a small letter to a capital. */
  switches: number;
  /** Runs of three or more letters. */
  words: number;
  longestToken: number;
  longestConsonants: number;
  longestDigits: number;
  longestHex: number;
}

const VOWEL_BITS = [..."aeiouy"].reduce((bits, vowel) => bits | (1 << (vowel.charCodeAt(0) & 31)), 0);
const LAST_HEX_LETTER = 102;
const [HYPHEN, UNDERSCORE, DOT, SLASH] = [..."-_./"].map((mark) => mark.charCodeAt(0));

export function shapeOf(text: string): TextShape {
  const shape: TextShape = {
    length: text.length,
    letters: 0,
    capitals: 0,
    vowels: 0,
    digits: 0,
    hyphens: 0,
    underscores: 0,
    dots: 0,
    slashes: 0,
    switches: 0,
    words: 0,
    longestToken: 0,
    longestConsonants: 0,
    longestDigits: 0,
    longestHex: 0,
  };
  let token = 0;
  let letters = 0;
  let consonants = 0;
  let digits = 0;
  let hex = 0;
  let previous = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const letter = isLowerCase(code | 32);
    const digit = code >= 48 && code <= 57;
    const capital = letter && code < 97;
    const vowel = letter && ((VOWEL_BITS >> (code & 31)) & 1) === 1;
    if (letter) shape.letters++;
    else if (digit) shape.digits++;
    else if (code === HYPHEN) shape.hyphens++;
    else if (code === UNDERSCORE) shape.underscores++;
    else if (code === DOT) shape.dots++;
    else if (code === SLASH) shape.slashes++;
    if (capital) shape.capitals++;
    if (vowel) shape.vowels++;
    if ((letter && digits > 0) || (digit && letters > 0) || (capital && isLowerCase(previous))) {
      shape.switches++;
    }
    token = letter || digit ? token + 1 : 0;
    letters = letter ? letters + 1 : 0;
    consonants = letter && !vowel ? consonants + 1 : 0;
    digits = digit ? digits + 1 : 0;
    hex = digit || (letter && (code | 32) <= LAST_HEX_LETTER) ? hex + 1 : 0;
    previous = code;
    if (letters === 3) shape.words++;
    shape.longestToken = Math.max(shape.longestToken, token);
    shape.longestConsonants = Math.max(shape.longestConsonants, consonants);
    shape.longestDigits = Math.max(shape.longestDigits, digits);
    shape.longestHex = Math.max(shape.longestHex, hex);
  }
  return shape;
}
