import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { InputError } from "../../core/errors.ts";
import { urlsIn } from "./json-entry.ts";

const MAX_ENTRY_CHARACTERS = 64 << 20;
const MAX_DEPTH = 100;
const DEPTH_CHANGE: Partial<Record<TokenType, number>> = {
  [TokenType.LEFT_BRACE]: 1,
  [TokenType.LEFT_BRACKET]: 1,
  [TokenType.RIGHT_BRACE]: -1,
  [TokenType.RIGHT_BRACKET]: -1,
};

/** The URLs of a JSON array, of objects that follow one another, or of an object that wraps an array. */
export async function* jsonUrls(text: AsyncIterable<string>, name: string, field?: string): AsyncGenerator<string[]> {
  const tokenizer = new Tokenizer();
  const entries = new TokenParser({ paths: ["$"], separator: "" });
  let urls: string[][] = [];
  let [count, depth, entryCharacters, inList] = [0, 0, 0, false];
  const fault = (what: string): InputError => new InputError(`${name}: entry ${count + 1} ${what}`);

  entries.onValue = ({ value }) => {
    urls.push(urlsIn(value, field, count++ === 0 && !inList));
    entryCharacters = 0;
  };
  // The parser is not shown the outer array, so it holds one entry at a time.
  tokenizer.onToken = (parsed) => {
    const { token } = parsed;
    if (depth === 0 && token === (inList ? TokenType.RIGHT_BRACKET : TokenType.LEFT_BRACKET)) inList = !inList;
    else if (depth > 0 || token !== TokenType.COMMA) {
      depth += DEPTH_CHANGE[token] ?? 0;
      if (depth > MAX_DEPTH) throw fault(`nests over ${MAX_DEPTH} deep; give the list as a plain array`);
      entries.write(parsed);
    }
  };

  for await (const piece of text) {
    entryCharacters += piece.length;
    try {
      tokenizer.write(piece);
    } catch (error) {
      yield urls.flat();
      throw error instanceof InputError ? error : fault("is not valid JSON; mend it, or give one URL on each line");
    }
    yield urls.flat();
    urls = [];
    if (entryCharacters > MAX_ENTRY_CHARACTERS) {
      throw fault("is over 64 MB; give the list as a plain array or as JSON Lines");
    }
  }
  const cutOff = fault("is cut off or lacks a closing quote or bracket; copy the file again");
  if (inList || depth > 0) throw cutOff;
  try {
    tokenizer.end();
  } catch {
    throw cutOff;
  }
  yield urls.flat();
}
