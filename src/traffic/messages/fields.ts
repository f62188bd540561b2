import { Name, nameAt } from "./secret-names.ts";

const [PERCENT, EQUALS, COLON, SLASH, AMPERSAND, BACKSLASH, QUOTE, APOSTROPHE, SPACE] = Buffer.from("%=:/&\\\"' ");
const [OPEN_BRACE, OPEN_BRACKET, CLOSE_BRACE, CLOSE_BRACKET, COMMA, LINE_FEED] = Buffer.from("{[}],\n");
enum Kind {
  other,
  name,
  /** May stand between a name and its colon. */
  padding,
  separator,
}
const KINDS = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[\w.$[\]-]/.test(character)) return Kind.name;
  return /["'\\ \t]/.test(character) ? Kind.padding : /[=:/]/.test(character) ? Kind.separator : Kind.other;
});
const PATH_TOKEN = /[\w.~%=+-]{20,}/y;
/** How many times over a character may be percent-encoded. */
const MOST_ENCODINGS = 3;
const MOST_NESTING = 8;

function hexDigit(code: number): number {
  return (code - 48) >>> 0 < 10 ? code - 48 : ((code | 32) - 97) >>> 0 < 6 ? (code | 32) - 87 : -256;
}

/**
 * Finds the values that have telling names in a URL, a form, JSON or the like, also where one is nested in another and
 * percent-encoded. It makes one pass and decodes nothing, since most text holds none.
 */
export class Fields {
  /** The field that `next` found. */
  name = Name.plain;
  start = 0;
  end = 0;
  /** Where the search goes on. */
  at = 0;
  /** The character that `decode` read, and how many times it was encoded. */
  private code = 0;
  private depth = 0;
  private searched = 0;

  constructor(
    private readonly text: string,
    /** A bare quotation mark ends any value. */
    private readonly isJson = false,
  ) {}

  /** With `every`, plain names are found too. */
  next(every = false): boolean {
    const { text } = this;
    let nameStart = this.at;
    let nameEnd = nameStart;
    for (let at = this.at; at < text.length; ) {
      let code = text.charCodeAt(at);
      let next = at + 1;
      if (code === PERCENT) {
        next = this.decode(at);
        code = this.code;
      }
      const kind = KINDS[code & 255];
      if (kind === Kind.name) {
        if (nameEnd !== at) nameStart = at;
        while (next < text.length && KINDS[text.charCodeAt(next) & 255] === Kind.name) next++;
        nameEnd = next;
      } else if (kind !== Kind.padding) {
        if (kind === Kind.separator && nameEnd > nameStart) {
          this.name = nameAt(text, nameStart, nameEnd);
          const isWanted = this.name > Name.harmless || (every && code === EQUALS);
          if (isWanted && this.findValue(code, (next - at - 1) >> 1, next, nameEnd < at)) return this.charge();
        }
        nameStart = nameEnd = next;
      }
      at = next;
    }
    return false;
  }

  /** Values that lie within each other are read again and again. Past any honest need, all that is left is one secret. */
  private charge(): true {
    this.searched += this.end - this.start;
    if (this.searched > MOST_NESTING * this.text.length) {
      this.name = Name.secret;
      this.at = this.end = this.text.length;
    }
    return true;
  }

  /** Reads the character at `at`, and returns the place after it. */
  private decode(at: number): number {
    const { text } = this;
    let next = at + 1;
    this.code = text.charCodeAt(at);
    for (this.depth = 0; this.code === PERCENT && this.depth < MOST_ENCODINGS; this.depth++, next += 2) {
      const code = 16 * hexDigit(text.charCodeAt(next)) + hexDigit(text.charCodeAt(next + 1));
      if (code < 0) break;
      this.code = code;
    }
    return next;
  }

  private findValue(separator: number, depth: number, start: number, isPadded: boolean): boolean {
    this.at = this.start = start;
    if (separator === SLASH) {
      PATH_TOKEN.lastIndex = start;
      const token = this.name >= Name.beforeToken ? PATH_TOKEN.exec(this.text)?.[0] : undefined;
      this.name = Name.secret;
      this.end = start + (token?.length ?? 0);
      return token !== undefined && /\d/.test(token);
    }
    if (separator === COLON) return this.findAfterColon(depth, isPadded);
    this.end = this.findEnd(start, depth, AMPERSAND, this.isJson ? QUOTE : AMPERSAND);
    return true;
  }

  /** A colon also comes before a port, so only quotes or a space make it a field's. */
  private findAfterColon(depth: number, isPadded: boolean): boolean {
    const { text } = this;
    let [at, backslashes] = [this.start, 0];
    let next = this.decode(at);
    for (
      ;
      at < text.length && (this.code <= SPACE || this.code === BACKSLASH || text[at] === "+");
      next = this.decode(at)
    ) {
      backslashes += Number(this.code === BACKSLASH);
      at = next;
    }
    const opening = this.code;
    if (opening === QUOTE || opening === APOSTROPHE) {
      this.start = next;
      this.end = this.findQuote(next, opening, this.depth, backslashes);
      return true;
    }
    if (!isPadded && at === this.start) return false;
    this.start = at;
    if (opening === OPEN_BRACE || opening === OPEN_BRACKET) this.end = this.findBracket(at);
    else
      this.end = isPadded ? this.findEnd(at, depth, COMMA, CLOSE_BRACE) : this.findEnd(at, depth, LINE_FEED, LINE_FEED);
    return true;
  }

  /** The place of either character, encoded no more often than the separator was. */
  private findEnd(start: number, depth: number, one: number, other: number): number {
    let at = start;
    for (let previous = 0; at < this.text.length; previous = this.code) {
      const next = this.decode(at);
      if ((this.code === one || (this.code === other && previous !== BACKSLASH)) && this.depth <= depth) break;
      at = next;
    }
    return at;
  }

  /** A string within a string has backslashes before its own quotes, and more before those that it holds. */
  private findQuote(start: number, quote: number, depth: number, escapes: number): number {
    let [at, run, runStart] = [start, 0, start];
    while (at < this.text.length) {
      const next = this.decode(at);
      if (this.code === quote && this.depth <= depth && run % (2 * escapes + 2) === escapes)
        return escapes > 0 && run === escapes ? runStart : at;
      run = this.code === BACKSLASH ? run + 1 : 0;
      if (run === 0) runStart = next;
      at = next;
    }
    return at;
  }

  private findBracket(start: number): number {
    let at = start;
    for (let open = 0; at < this.text.length; ) {
      at = this.decode(at);
      const { code } = this;
      if (code === QUOTE) at = Math.min(this.text.length, this.decode(this.findQuote(at, QUOTE, this.depth, 0)));
      else if (code === OPEN_BRACE || code === OPEN_BRACKET) open++;
      else if ((code === CLOSE_BRACE || code === CLOSE_BRACKET) && --open === 0) break;
    }
    return at;
  }
}
