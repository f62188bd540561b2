/** A value in either kind of quotes, a brace, a bare word, or the start of a comment. Commas and blanks part them. */
const TOKEN = /'((?:[^'\\]|\\.)*)'?|"((?:[^"\\]|\\.)*)"?|[{}%]|[^\0- ,'"{}%]+/gs;

export const [OPEN, CLOSE] = [Symbol("{"), Symbol("}")];
export type Token = string | typeof OPEN | typeof CLOSE;

/** One line as Weka cuts it up. The escapes of line ends and tabs stay as they are written. */
export function tokensOf(line: string): Token[] {
  const tokens: Token[] = [];
  for (const [text, single, double] of line.matchAll(TOKEN)) {
    if (text === "%") break;
    const quoted = (single ?? double)?.replace(/\\([\\'"%])/g, "$1");
    tokens.push(quoted ?? (text === "{" ? OPEN : text === "}" ? CLOSE : text));
  }
  return tokens;
}
