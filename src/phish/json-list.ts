import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { nameFinder } from "../table/column-names.ts";
import { isEntry, lineBatches } from "./lines.ts";
import { findUrlName } from "./url-column.ts";

const MAX_ENTRY_CHARACTERS = 64 << 20;
const MAX_LINE_CHARACTERS = 16 << 20;
const MAX_DEPTH = 100;

/** Cuts JSON into the entries of its outer array, or into its outer values, so that each can be parsed alone. */
class EntryCutter {
  pending = "";
  inList = false;
  depth = 0;
  private inString = false;
  private escaped = false;

  cut(text: string): string[] {
    const entries: string[] = [];
    let start = 0;
    const endEntry = (end: number, next: number): void => {
      entries.push((this.pending + text.slice(start, end)).trim());
      this.pending = "";
      start = next;
    };
    for (let at = 0; at < text.length; at++) {
      const character = text[at];
      if (this.inString) {
        this.inString = this.escaped || character !== '"';
        this.escaped = !this.escaped && character === "\\";
      } else if (character === '"') this.inString = true;
      else if (this.depth === 0 && (character === "," || character === (this.inList ? "]" : "["))) {
        if (character !== ",") this.inList = !this.inList;
        endEntry(at, at + 1);
      } else if (character === "{" || character === "[") this.depth++;
      else if ((character === "}" || character === "]") && --this.depth <= 0) endEntry(at + 1, at + 1);
    }
    this.pending += text.slice(start);
    return entries.filter(Boolean);
  }
}

/** An entry without a URL yields its own text, which is then judged invalid in its place in the list. */
function urlsIn(entry: unknown, text: string, field: string | undefined, mayWrap: boolean): string[] {
  if (typeof entry === "string") return [entry];
  if (typeof entry !== "object" || entry === null) return [text];
  const [keys, values] = [Object.keys(entry), Object.values(entry)];
  const named = values[field === undefined ? findUrlName(keys) : nameFinder(keys)(field)];
  if (typeof named === "string") return [named];
  const list = mayWrap ? [named, ...values].find(Array.isArray) : undefined;
  return list?.flatMap((item) => urlsIn(item, "", field, false)) ?? [text];
}

/** Whether a list's first lines are mostly objects, each on a line of its own, and no array holds them. */
export function isJsonLines(sample: readonly string[]): boolean {
  // One line without an end may be the start of a long object that wraps the whole list.
  if (sample.length < 2) return false;
  const lines = sample.filter(isEntry).map((line) => line.trim());
  const objects = lines.filter((line) => line.startsWith("{") && line.endsWith("}"));
  const opensArray = /^\[|\[$/.test(lines[0] ?? "");
  return (
    !opensArray &&
    objects.length > 0 &&
    objects.length >= lines.length / 2 &&
    !lines.some((line) => line.endsWith("},"))
  );
}

/** Each line stands alone, so a broken one is judged as text in its place, and the rest go on. */
export async function* jsonLineUrls(
  text: AsyncIterable<string>,
  name: string,
  { column, onNotice }: RunOptions & { column?: string },
): AsyncGenerator<string[]> {
  let [count, broken] = [0, 0];
  const urlsOn = (line: string): string[] => {
    count++;
    try {
      return urlsIn(JSON.parse(line), line, column, count === 1);
    } catch {
      if (broken++ === 0)
        onNotice?.(`${name}: entry ${count} is not valid JSON; such entries are judged as plain text.`);
      return [line];
    }
  };
  for await (const lines of lineBatches(text, MAX_LINE_CHARACTERS)) yield lines.filter(isEntry).flatMap(urlsOn);
}

/** The URLs of a JSON array, of objects that follow one another, or of an object that wraps an array. */
export async function* jsonUrls(text: AsyncIterable<string>, name: string, field?: string): AsyncGenerator<string[]> {
  const cutter = new EntryCutter();
  let count = 0;
  const fault = (what: string): InputError => new InputError(`${name}: entry ${count + 1} ${what}`);
  for await (const piece of text) {
    const urls: string[][] = [];
    const wasInList = cutter.inList;
    for (const entry of cutter.cut(piece)) {
      try {
        urls.push(urlsIn(JSON.parse(entry), entry, field, count === 0 && !wasInList && !/^\s*\[/.test(piece)));
      } catch {
        yield urls.flat();
        throw fault("is not valid JSON; mend it, or give one URL on each line");
      }
      count++;
    }
    yield urls.flat();
    if (cutter.depth > MAX_DEPTH) throw fault(`nests over ${MAX_DEPTH} deep; give the list as a plain array`);
    if (cutter.pending.length > MAX_ENTRY_CHARACTERS)
      throw fault("is over 64 MB; give the list as a plain array or as JSON Lines");
  }
  if (cutter.inList || cutter.pending.trim() !== "")
    throw fault("is cut off or lacks a closing quote or bracket; copy the file again");
}
