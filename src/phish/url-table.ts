import { dirname, relative, resolve, sep } from "node:path";
import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import { asText, columnNames, findColumn } from "../table/columns.ts";
import type { Table, TextColumn } from "../table/table.ts";
import { NotUrl } from "./clean-url.ts";
import { Extractor, type Subject } from "./features.ts";
import { parsePage, readPage } from "./parse-page.ts";
import { findUrlName } from "./url-column.ts";
import { readUrl } from "./url-facts.ts";
import { weighPage } from "./weigh-page.ts";

const PAGE_NAMES = ["html", "page", "html_file", "page_file"];
const HOLDS_PAGE = /<[a-z!]|\.html?(?:\.gz)?$/i;

/** A table's row as text: the URL, and the HTML of its page if it has one. */
export interface UrlRow {
  readonly url: string;
  readonly html?: string;
}

export function subjectOf({ url, html }: UrlRow): Subject {
  const facts = readUrl(url);
  return html === undefined || facts instanceof NotUrl
    ? { facts }
    : { facts, page: weighPage(parsePage(html), facts.pageUrl) };
}

function findPageColumn(table: Table): TextColumn | undefined {
  const columns = PAGE_NAMES.map((name) => findColumn(table, name)).filter((column) => column?.type === "text");
  return columns.find((column) => column.levels.some((level) => HOLDS_PAGE.test(level)));
}

/** A cell holds HTML, or names a file. A table from someone else must not make Weir read just any file. */
async function pageIn(cell: string, { source }: Table): Promise<string> {
  if (cell.includes("<")) return cell;
  const folder = dirname(source);
  const path = resolve(folder, cell);
  if (relative(folder, path).split(sep)[0] !== "..") return readPage(path);
  throw new InputError(`${source}: the page ${cell} lies outside the table's folder; move it under ${folder}`);
}

/** One subject for each row of a table with a column of URLs. */
export async function tableSubjects(table: Table, withPages: boolean, options: RunOptions): Promise<Subject[]> {
  const column = table.columns[findUrlName(columnNames(table))];
  if (!column) throw new InputError(`${table.source} has no column of URLs for a phishing model; name it "url"`);
  const urls = asText(column);
  const pages = withPages ? findPageColumn(table) : undefined;
  const subjects: Subject[] = [];
  for (let row = 0; row < table.rows; row++) {
    options.signal?.throwIfAborted();
    const cell = pages?.levels[pages.codes[row]];
    const html = cell ? await pageIn(cell, table) : undefined;
    subjects.push(subjectOf({ url: urls.levels[urls.codes[row]] ?? "", html }));
  }
  return subjects;
}

/** A sentence that counts the rows without a URL, to be finished by what becomes of them; undefined if there are none. */
export function describeNotUrls(subjects: readonly Subject[], source: string): string | undefined {
  const first = subjects.findIndex(({ facts }) => facts instanceof NotUrl);
  const count = subjects.filter(({ facts }) => facts instanceof NotUrl).length;
  return first < 0 ? undefined : `${source}: ${count} of ${subjects.length} rows hold no URL, first row ${first + 1}`;
}

/** The table with a phishing model's features of each row's URL added, in place of any columns of the same names. */
export async function withPhishFeatures(model: Model, table: Table, options: RunOptions = {}): Promise<Table> {
  const extractor = new Extractor(model);
  const subjects = await tableSubjects(table, extractor.readsPages, options);
  const notUrls = describeNotUrls(subjects, table.source);
  if (notUrls) options.onNotice?.(`${notUrls}; they are not flagged, and score about 0.5.`);
  const added = extractor
    .extract(subjects)
    .columns.map((values, at) => ({ type: "number" as const, name: model.columns[at].name, values }));
  const names = new Set(added.map(({ name }) => name));
  return { ...table, columns: [...table.columns.filter(({ name }) => !names.has(name)), ...added] };
}
