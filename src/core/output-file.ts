import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { chmod, realpath, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { explainSystemError } from "./errors.ts";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const drafts = new Set<string>();

function discardDrafts(): void {
  for (const draft of drafts) rmSync(draft, { force: true });
}

/** A signal that nobody else handles ends the process with no `exit` event, and a draft can be gigabytes. */
function dieOf(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  discardDrafts();
  process.off(signal, dieOf).kill(process.pid, signal);
}

function guardDrafts(turn: "on" | "off"): void {
  process[turn]("exit", discardDrafts);
  for (const signal of ENDING_SIGNALS) process[turn](signal, dieOf);
}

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
  if (drafts.add(draft).size === 1) guardDrafts("on");
  try {
    // The file may be private, and its mode is copied only at the end, since it may also be read-only.
    if (existing) await writeFile(draft, "", { mode: 0o600 });
    const result = await write(draft);
    if (existing) await chmod(draft, existing.mode);
    await rename(draft, target);
    return result;
  } catch (error) {
    rmSync(draft, { force: true });
    throw explainSystemError(error, `write ${path}`);
  } finally {
    drafts.delete(draft);
    if (drafts.size === 0) guardDrafts("off");
  }
}

export function writeWholeFile(path: string, content: string | Uint8Array): Promise<void> {
  return replaceFile(path, (draft) => writeFile(draft, content));
}
