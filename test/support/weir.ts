import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../..");
export const WEIR = join(ROOT, "dist/weir.js");

/** Runs the built command to its end. */
export function weir(args, options = {}) {
  return spawnSync(process.execPath, [WEIR, ...args], { encoding: "utf8", maxBuffer: 1 << 30, ...options });
}

export function jsonLines(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Call at the top of a test file. Returns a function that names files in a folder that is removed afterwards. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "weir-test-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (...names) => join(folder, ...names);
}

/** A path in the folder of public data and peer tools that system tests need. */
export function shared(...names) {
  return join(process.env.WEIR_SHARED ?? join(ROOT, "../shared"), ...names);
}
