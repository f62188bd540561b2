import { nameFinder } from "../../table/column-names.ts";
import { findUrlName } from "../url-column.ts";

/** The entries of a list nearly always have the same keys, and finding the field costs more than parsing them. */
let latest = { keys: "", field: undefined as string | undefined, index: -1 };

function urlIndex(names: readonly string[], field: string | undefined): number {
  const keys = names.join("\0");
  if (keys !== latest.keys || field !== latest.field) {
    latest = { keys, field, index: field === undefined ? findUrlName(names) : nameFinder(names)(field) };
  }
  return latest.index;
}

/** An entry without a field of URLs yields its own text, so that it keeps its place in the list. */
export function urlsIn(entry: unknown, field: string | undefined, mayWrap: boolean): string[] {
  if (typeof entry === "string") return [entry];
  if (typeof entry !== "object" || entry === null) return [JSON.stringify(entry)];
  const values = Object.values(entry);
  const named = values[urlIndex(Object.keys(entry), field)];
  if (typeof named === "string") return [named];
  const list = mayWrap ? [named, ...values].find(Array.isArray) : undefined;
  return list?.flatMap((item) => urlsIn(item, field, false)) ?? [JSON.stringify(entry)];
}
