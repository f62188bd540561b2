import { existsSync } from "node:fs";
import { join } from "node:path";
import { identifyUrls, type LabelledUrl, readUrlList, type UrlIdentity } from "weir-ids";

export interface ListedUrl extends LabelledUrl, UrlIdentity {
  readonly list: string;
}

export const DEFAULT_FOLDER = join(process.env.WEIR_SHARED ?? "../shared", "data");

/** Dated phishing, under `urls`. */
export const FEEDS = ["jpcert", "phishing-database"] as const;
/** Also under `urls`. */
export const LEGITIMATE_LISTS = [
  "free-courses",
  "hacker-news",
  "hosted-projects",
  "password-pages",
  "small-web",
  "two-factor-directory",
  "weekly-links",
];
/** Each file under `tables/phishing-urls`, and the label of all its URLs or the column and value that mark phishing. */
const OLDER_FILES = [
  { list: "Ebbu2017", path: "ebbu2017/data_legitimate_36400.json", phishing: false },
  { list: "Ebbu2017", path: "ebbu2017/data_phishing_37175.json", phishing: true },
  { list: "Hannousse", path: "hannousse/dataset_phishing.csv", column: "status", value: "phishing" },
  { list: "PhishDataset", path: "phishdataset/data_bal_20000.csv", column: "Labels", value: "1" },
  { list: "PhiUSIIL", path: "phiusiil/phiusiil_sample.csv", column: "label", value: "0" },
];

/**
 * Under `traffic/names`: the names that resolvers are asked for most. Cloudflare Radar's list is for non-commercial use
 * only, and Tranco's is partly made from it, so neither can be shipped.
 */
const POPULAR_NAMES = ["cisco_top20k", "opendns-top", "namebench-alexa-hosts"];
/** One firewall's look-ups, which no model learns from. */
const FIREWALL_NAMES = "namebench-firewall-be";

async function readColumn(path: string, column?: string): Promise<string[]> {
  const batches: string[][] = [];
  for await (const batch of readUrlList(existsSync(path) ? path : `${path}.gz`, { column })) batches.push(batch);
  return batches.flat();
}

/** Those of the rows that hold a URL. */
async function identified<Row extends LabelledUrl>(rows: readonly Row[]): Promise<(Row & UrlIdentity)[]> {
  const identities = await identifyUrls(rows.map(({ url }) => url));
  return rows.flatMap((row, at) => (identities[at] ? { ...row, ...identities[at] } : []));
}

/** Every row of every list that holds a URL, repeats included. */
export async function readLists(folder: string): Promise<ListedUrl[]> {
  const lists = [];
  for (const list of [...FEEDS, ...LEGITIMATE_LISTS]) {
    const path = join(folder, "urls", `${list}.csv`);
    const phishing = !LEGITIMATE_LISTS.includes(list);
    const [urls, dates] = [await readColumn(path), phishing ? await readColumn(path, "first_seen") : []];
    lists.push(
      urls.map((url, row) => ({ list, url, phishing, firstSeen: phishing ? new Date(dates[row]) : undefined })),
    );
  }
  for (const { list, path, phishing, column, value } of OLDER_FILES) {
    const file = join(folder, "tables/phishing-urls", path);
    const [urls, labels] = [await readColumn(file), column ? await readColumn(file, column) : []];
    lists.push(urls.map((url, row) => ({ list, url, phishing: phishing ?? labels[row] === value })));
  }
  return identified(lists.flat());
}

export interface Names {
  readonly popular: string[][];
  /** The popular sites that no list of URLs holds, so that learning from them gives no test row away. */
  readonly unlisted: string[];
  readonly firewall: string[];
}

export async function readNames(folder: string, listed: readonly ListedUrl[]): Promise<Names> {
  // Some files give a record type before each name.
  const read = async (list: string): Promise<string[]> =>
    (await readColumn(join(folder, "traffic/names", `benign-${list}.txt`))).map((line) => line.replace(/^\w+ /, ""));
  const popular = await Promise.all(POPULAR_NAMES.map(read));
  const unlisted = new Set((await identifyUrls(popular.flat())).flatMap((name) => name?.registrableDomain ?? []));
  for (const { registrableDomain } of listed) unlisted.delete(registrableDomain);
  return {
    popular,
    unlisted: [...unlisted],
    firewall: await read(FIREWALL_NAMES),
  };
}
