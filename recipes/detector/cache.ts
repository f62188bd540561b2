import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";

/**
 * Gathering rows takes far longer than fitting to them, so they are kept in the folder `$WEIR_ROWS`, if it is set.
 * Empty it after a change to the features, the labels or the generator.
 */
export async function cached<Rows>(name: string, gather: () => Promise<Rows>): Promise<Rows> {
  const folder = process.env.WEIR_ROWS;
  if (!folder) return gather();
  const path = join(folder, name);
  if (existsSync(path)) return deserialize(readFileSync(path));
  const rows = await gather();
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${path}.part`, serialize(rows));
  renameSync(`${path}.part`, path);
  return rows;
}
