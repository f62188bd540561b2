import { InputError } from "../../core/errors.ts";
import { inputName, openInput, peekInput } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { listNames, nameFinder } from "../../table/column-names.ts";
import { csvRecords } from "../../table/csv/records.ts";
import { currentLexicon } from "../lexicon/current.ts";
import { cleanUrl, MAX_URL_LENGTH, NotUrl } from "../url/clean-url.ts";
import { findLinks } from "../url/find-links.ts";
import { findUrlName } from "../url-column.ts";
import type { Entry } from "./entry.ts";
import { isJsonLines, jsonLineUrls } from "./json-lines.ts";
import { isEntry, LINE_END, lineBatches } from "./lines.ts";
import { isMail } from "./mailbox.ts";

export interface ListOptions extends RunOptions {
  /** The CSV column or JSON field that holds the URLs; found by name or content when absent. */
  column?: string;
}

const JSON_START = /^\s*(?:\{\s*(?:"|$)|\[\s*(?:["{\]]|null|$))/;
/** JSON under a comment is refused as JSON, not misread as a table. */
const PREAMBLE = /^(?:(?:#|\/\/ |\/\*|```).*[\r\n]+){1,40}/;
const TABLE_ENDING = /\.[ct]sv(?:\.gz)?$/i;
const SAMPLE_LINES = 40;
const SAMPLE_LINE_LENGTH = 2000;
const DIVIDED_SHARE = 0.8;
const FEWEST_REGULAR_LINES = 5;

const isUrl = (text: string): boolean => !(cleanUrl(text, currentLexicon()) instanceof NotUrl);
const hasLink = (text: string): boolean => !(findLinks(text, currentLexicon()) instanceof NotUrl);

async function* decoded(path: string, { signal, onProgress }: RunOptions): AsyncGenerator<string> {
  const input = await openInput(path);
  const decoder = new TextDecoder();
  for await (const chunk of input.chunks(signal)) {
    yield decoder.decode(chunk, { stream: true });
    onProgress?.({ task: "Judging URLs", done: input.position, total: input.size });
  }
}

async function* lineUrls(text: AsyncIterable<string>): AsyncGenerator<string[]> {
  for await (const lines of lineBatches(text, MAX_URL_LENGTH)) yield lines.filter(isEntry);
}

/** Whether the lines' links all stand alone in one column, so that reading only that column would lose none. */
function hasOneUrlColumn(lines: readonly string[], delimiter: string): boolean {
  const cells = lines.flatMap((line) =>
    line
      .split(new RegExp(`${delimiter}(?=(?:[^"]*"[^"]*")*[^"]*$)`))
      .flatMap((cell, at) => (hasLink(cell) ? { cell, at } : [])),
  );
  return cells.length > 0 && cells.every(({ cell, at }) => at === cells[0].at && isUrl(cell));
}

/** URLs and sentences hold commas and semicolons too, so a list is a table only on good evidence, or less if `named` like one. */
function isTable(lines: readonly string[], named: boolean): boolean {
  const firstUrl = lines.findIndex((line) => line.includes("//") || hasLink(line));
  const headings = firstUrl < 0 ? lines : lines.slice(0, firstUrl);
  if (headings.some((line) => findUrlName(line.replaceAll('"', "").split(/[,;\t|]/)) >= 0)) return true;
  const entries = lines.filter(isEntry).map((line) => line.trim());
  if (named && entries.some((line) => line.startsWith('"'))) return true;
  return [",", ";", "\t"].some((delimiter) => {
    const divided = entries.filter((line) => line.includes(delimiter));
    if (divided.length < Math.max(1, entries.length * DIVIDED_SHARE)) return false;
    if (named) return true;
    const regular = divided.length >= FEWEST_REGULAR_LINES || delimiter === "\t" || !divided.some(isUrl);
    return regular && hasOneUrlColumn(entries, delimiter);
  });
}

/** The column of URLs, and how many records come before the first URL. */
function locateUrls(sample: readonly string[][], name: string, column?: string): { index: number; skip: number } {
  const firstUrl = sample.findIndex((record) => record.some(hasLink));
  const headings = (firstUrl < 0 ? sample : sample.slice(0, firstUrl + 1)).map((record) =>
    record.map((cell) => cell.trim()),
  );
  const indices = headings.map((names) => (column === undefined ? findUrlName(names) : nameFinder(names)(column)));
  const header = indices.findIndex((index) => index >= 0);
  if (header >= 0) return { index: indices[header], skip: header + 1 };
  if (column !== undefined) throw new InputError(`${name} has no column "${column}"; it has ${listNames(sample[0])}`);
  // A cell that is a URL counts for more than one that mentions a link.
  const counts = sample[Math.max(0, firstUrl)].map((_, index) =>
    sample.reduce((sum, { [index]: cell = "" }) => sum + Number(isUrl(cell)) + Number(hasLink(cell)), 0),
  );
  if (firstUrl < 0 && counts.length > 1) throw new InputError(`${name}: no column holds URLs; name one with --column`);
  return { index: counts.indexOf(Math.max(...counts)), skip: counts.length > 1 ? Math.min(1, firstUrl) : 0 };
}

async function* tableUrls(path: string, options: ListOptions): AsyncGenerator<string[]> {
  let cellOf: ((record: string[]) => string) | undefined;
  for await (const { records } of csvRecords(path, options)) {
    if (!cellOf) {
      const sample = records.slice(0, SAMPLE_LINES);
      const { index, skip } = locateUrls(sample, inputName(path), options.column);
      // In a table of one column, a comma belongs to the URL.
      const single = index === 0 && sample[Math.max(0, skip - 1)].length === 1;
      cellOf = single ? (record) => record.join(",") : (record) => record[index] ?? "";
      records.splice(0, skip);
    }
    yield records.map(cellOf);
  }
}

/** Tells text, CSV, JSON and mail apart by their start, and reads any of them in flat memory. */
export async function* entryBatches(path: string, options: ListOptions = {}): AsyncGenerator<Entry[]> {
  const name = inputName(path);
  const head = new TextDecoder().decode(await peekInput(path, 1));
  if (head.slice(0, 512).includes("\0"))
    throw new InputError(
      `${name} is not UTF-8 text; save the list as UTF-8 text, CSV or JSON, and mail as .eml or mbox`,
    );
  if (head === "") options.onNotice?.(`${name} is empty.`);
  const sample = head.split(LINE_END, SAMPLE_LINES);
  const lines = sample.map((line) => line.slice(0, SAMPLE_LINE_LENGTH));
  if (isMail(head, path)) yield* (await import("./mail-links.ts")).mailLinks(path, options);
  else if (isJsonLines(sample)) yield* jsonLineUrls(decoded(path, options), name, options);
  else if (JSON_START.test(head.replace(PREAMBLE, "")))
    yield* (await import("./json-list.ts")).jsonUrls(decoded(path, options), name, options.column);
  else if (options.column !== undefined || isTable(lines, TABLE_ENDING.test(path))) yield* tableUrls(path, options);
  else yield* lineUrls(decoded(path, options));
}
