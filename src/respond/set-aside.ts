import { closeSync, existsSync, openSync, readSync, realpathSync, renameSync } from "node:fs";
import { explainSystemError } from "../core/errors.ts";
import { GZIP_MAGIC } from "../core/gunzip.ts";
import { isCapture } from "../input/packets/formats/recognise.ts";

const HEAD_BYTES = 16;

/** A capture or a Zeek log that was named by mistake is not a damaged output. */
export function holdsTraffic(path: string): boolean {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, "r");
  try {
    readSync(file, head);
  } finally {
    closeSync(file);
  }
  return isCapture(head) || head.indexOf(GZIP_MAGIC) === 0 || head.indexOf("#separator") === 0;
}

/** Renames a damaged file, with those whose names add one of `suffixes` to it, and gives its new name. */
export function setAside(named: string, suffixes: readonly string[] = []): string {
  try {
    const path = realpathSync(named);
    const aside = `${path}.damaged-${new Date().toISOString().replace(/[-:.]/g, "")}`;
    for (const suffix of [...suffixes, ""]) if (existsSync(path + suffix)) renameSync(path + suffix, aside + suffix);
    return aside;
  } catch (error) {
    throw explainSystemError(error, `set aside the damaged ${named}`);
  }
}
