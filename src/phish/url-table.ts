import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import { asText, columnNames, findColumn } from "../table/columns.ts";
import type { Table, TextColumn } from "../table/table.ts";
import { Extractor, type Subject } from "./features/extractor.ts";
import type { Lexicon } from "./lexicon/lexicon.ts";
import { parsePage, readPage } from "./page/parse-page.ts";
import { weighPage } from "./page/weigh-page.ts";
import { NotUrl } from "./url/clean-url.ts";
import { findLinks } from "./url/find-links.ts";
import { factsOf } from "./url/url-facts.ts";
import { findUrlName } from "./url-column.ts";

const PAGE_NAMES = ["html", "page", "html_file", "page_file"];
const HOLDS_PAGE = /<[a-z!]|\.html?(?:\.gz)?$/i;

/** A table's row as text: the URL, and the HTML of its page if it has one. */
export interface UrlRow {
  readonly url: string;
  readonly html?: string;
}

/** A subject for each link in the row's text, or one that says why there is none. */
export function subjectsOf({ url, html }: UrlRow, lexicon: Lexicon): Subject[] {
  const links = findLinks(url, lexicon);
  if (links instanceof NotUrl) return [{ facts: links }];
  const page = html === undefined ? undefined : parsePage(html);
  return links.map((link) => {
    const facts = factsOf(link.url, lexicon);
    return { facts, page: page && weighPage(page, facts) };
  });
}

function findPageColumn(table: Table): TextColumn | undefined {
  const columns = PAGE_NAMES.map((name) => findColumn(table, name)).filter((column) => column?.type === "text");
  return columns.find((column) => column.levels.some((level) => HOLDS_PAGE.test(level)));
}

function isUnder(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== ".." && !isAbsolute(steps);
}

/** A cell holds HTML, or names a file. A table from someone else must not make Weir read just any file. */
async function pageIn(cell: string, { source }: Table): Promise<string> {
  if (cell.includes("<")) return cell;
  // The reader explains a path that leads nowhere.
  const followLinks = (path: string): Promise<string> => realpath(path).catch(() => path);
  const folder = await followLinks(dirname(source));
  const path = await followLinks(resolve(folder, cell));
  if (isUnder(folder, path)) return readPage(path);
  throw new InputError(`${source}: the page ${cell} lies outside the table's folder; move it under ${folder}`);
}

/** The subjects of each row of a table with a column of URLs. */
export async function tableSubjects(
  table: Table,
  { lexicon, readsPages }: Pick<Extractor, "lexicon" | "readsPages">,
  options: RunOptions,
): Promise<Subject[][]> {
  const column = table.columns[findUrlName(columnNames(table))];
  if (!column) throw new InputError(`${table.source} has no column of URLs for a phishing model; name it "url"`);
  const urls = asText(column);
  const pages = readsPages ? findPageColumn(table) : undefined;
  const subjects: Subject[][] = [];
  for (let row = 0; row < table.rows; row++) {
    options.signal?.throwIfAborted();
    const cell = pages?.levels[pages.codes[row]];
    const html = cell ? await pageIn(cell, table) : undefined;
    subjects.push(subjectsOf({ url: urls.levels[urls.codes[row]] ?? "", html }, lexicon));
  }
  return subjects;
}

/** A sentence that counts the rows without a URL, to be finished by what becomes of them; undefined if there are none. */
export function describeNotUrls(subjects: readonly Subject[], source: string): string | undefined {
  const first = subjects.findIndex(({ facts }) => facts instanceof NotUrl);
  const count = subjects.filter(({ facts }) => facts instanceof NotUrl).length;
  return first < 0 ? undefined : `${source}: ${count} of ${subjects.length} rows hold no URL, first row ${first + 1}`;
}

/** The table with a phishing model's features of each row's worst link added, in place of any columns of the same names. */
export async function withPhishFeatures(model: Model, table: Table, options: RunOptions = {}): Promise<Table> {
  const extractor = new Extractor(model);
  const worst = (links: Subject[]): Subject => {
    if (links.length === 1) return links[0];
    const scores = model.predictor.predict(extractor.extract(links)).filter((_, at) => at % 2 === 1);
    return links[scores.indexOf(Math.max(...scores))];
  };
  const subjects = (await tableSubjects(table, extractor, options)).map(worst);
  const notUrls = describeNotUrls(subjects, table.source);
  if (notUrls) options.onNotice?.(`${notUrls}; they are not flagged, and score about 0.5.`);
  const added = extractor
    .extract(subjects)
    .columns.map((values, at) => ({ type: "number" as const, name: model.columns[at].name, values }));
  const names = new Set(added.map(({ name }) => name));
  return { ...table, columns: [...table.columns.filter(({ name }) => !names.has(name)), ...added] };
}
