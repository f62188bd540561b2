import { existsSync } from "node:fs";
import { join } from "node:path";
import { identifyUrls, type LabelledUrl, readUrlList, type UrlIdentity } from "weir-ids";

export interface ListedUrl extends LabelledUrl, UrlIdentity {}

export const DEFAULT_FOLDER = join(process.env.WEIR_SHARED ?? "../shared", "data/tables/phishing-urls");

/** Each file of a list, and either the label of all its URLs or the column and value that mark phishing. */
const FILES = {
  Ebbu2017: [
    { path: "ebbu2017/data_legitimate_36400.json", phishing: false },
    { path: "ebbu2017/data_phishing_37175.json", phishing: true },
  ],
  Hannousse: [{ path: "hannousse/dataset_phishing.csv", column: "status", value: "phishing" }],
  PhishDataset: [{ path: "phishdataset/data_bal_20000.csv", column: "Labels", value: "1" }],
  PhiUSIIL: [{ path: "phiusiil/phiusiil_sample.csv", column: "label", value: "0" }],
} as const;

export type ListName = keyof typeof FILES;
export const LIST_NAMES = Object.keys(FILES) as ListName[];

const DEEP_LINK_CHARACTERS = 75;
export const isDeepLink = (url: string): boolean => url.length > DEEP_LINK_CHARACTERS;

async function readColumn(path: string, column?: string): Promise<string[]> {
  const batches: string[][] = [];
  for await (const batch of readUrlList(existsSync(path) ? path : `${path}.gz`, { column })) batches.push(batch);
  return batches.flat();
}

/** Every row of a list that holds a URL, repeats included. */
export async function readList(folder: string, name: ListName): Promise<ListedUrl[]> {
  const rows: ListedUrl[] = [];
  for (const file of FILES[name]) {
    const path = join(folder, file.path);
    const urls = await readColumn(path);
    const labels = "column" in file ? await readColumn(path, file.column) : [];
    for (const [row, identity] of (await identifyUrls(urls)).entries()) {
      const phishing = "column" in file ? labels[row] === file.value : file.phishing;
      if (identity) rows.push({ ...identity, url: urls[row], phishing });
    }
  }
  return rows;
}
