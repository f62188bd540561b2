import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { chmod, realpath, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { explainSystemError } from "./errors.ts";

/**
 * Lets `write` fill a draft beside `path` and moves it into place only on success, so a failed or interrupted run
 * leaves an existing file as it was.
 */
export async function replaceFile<Result>(path: string, write: (draft: string) => Promise<Result>): Promise<Result> {
  const existing = await stat(path).catch(() => undefined);
  // Renaming over a device or a named pipe would destroy it.
  if (existing && !existing.isFile() && !existing.isDirectory()) {
    return write(path).catch((error) => Promise.reject(explainSystemError(error, `write ${path}`)));
  }
  const target = existing ? await realpath(path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${randomUUID().slice(0, 8)}.part`);
  const discard = (): void => rmSync(draft, { force: true });
  process.once("exit", discard);
  try {
    const result = await write(draft);
    if (existing) await chmod(draft, existing.mode);
    await rename(draft, target);
    return result;
  } catch (error) {
    discard();
    throw explainSystemError(error, `write ${path}`);
  } finally {
    process.off("exit", discard);
  }
}

export function writeWholeFile(path: string, content: string | Uint8Array): Promise<void> {
  return replaceFile(path, (draft) => writeFile(draft, content));
}
