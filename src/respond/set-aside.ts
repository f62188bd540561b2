import { closeSync, existsSync, openSync, readSync, realpathSync, renameSync } from "node:fs";
import { explainSystemError } from "../core/errors.ts";
import { GZIP_MAGIC } from "../core/gunzip.ts";
import { isCapture } from "../input/packets/formats/recognise.ts";

const HEAD_BYTES = 1 << 16;
/** A file is text if this much of it has no byte below a tab. */
const TEXT_BYTES = 256;
const TAB = 9;

/** What the start of each output holds, unless the damage is right there. */
const SIGNATURES = { store: "SQLite format 3\0", eve: '"event_type":"alert"' };

function readHead(path: string): Buffer {
  const head = Buffer.alloc(HEAD_BYTES);
  const file = openSync(path, "r");
  try {
    return head.subarray(0, readSync(file, head));
  } finally {
    closeSync(file);
  }
}

/** A capture, a log or the other output that was named by mistake is not a damaged `output`, and must stay in place. */
export function isOtherFile(path: string, output: keyof typeof SIGNATURES): boolean {
  const head = readHead(path);
  if (isCapture(head) || head.indexOf(GZIP_MAGIC) === 0) return true;
  const isText = head.subarray(0, TEXT_BYTES).every((byte) => byte >= TAB);
  return !head.includes(SIGNATURES[output]) && (isText || head.indexOf(SIGNATURES.store) === 0);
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
