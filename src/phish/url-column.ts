import { columnKey } from "../table/column-names.ts";
import type { Table, TextColumn } from "../table/table.ts";

/** In order of preference. */
const URL_NAMES = ["url", "urls", "link", "links", "uri", "phishurl", "phishingurl", "fullurl", "website", "domain"];
const SAMPLED_VALUES = 100;
const HAS_HOST = /^\W{0,3}(?:\S{2,8}\/\/\S|[^\s/]+\.\]?[\p{L}\d])/u;

/** The position of the name that marks a column or a field of URLs, or -1. */
export function findUrlName(names: readonly string[]): number {
  const keys = names.map(columnKey);
  return keys.indexOf(URL_NAMES.find((name) => keys.includes(name)) ?? URL_NAMES[0]);
}

/** The column that is named like one of URLs and mostly holds them. */
export function findUrlColumn({ columns }: Table): TextColumn | undefined {
  const column = columns[findUrlName(columns.map(({ name }) => name))];
  if (column?.type !== "text") return undefined;
  const sample = column.levels.slice(0, SAMPLED_VALUES);
  return sample.filter((value) => HAS_HOST.test(value)).length >= sample.length / 2 ? column : undefined;
}
