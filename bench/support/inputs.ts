import { execFileSync } from "node:child_process";
import { createReadStream, createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";

export const ROOT = resolve(import.meta.dirname, "../..");
const CACHE = process.env.WEIR_BENCH_CACHE ?? join(tmpdir(), "weir-bench");

/** A path in the folder of public data and peer tools. */
export function shared(...names: string[]): string {
  return join(process.env.WEIR_SHARED ?? join(ROOT, "../shared"), ...names);
}

/** The path of a large input, which `make` writes the first time that it is asked for. */
export async function cached(name: string, make: (path: string) => unknown): Promise<string> {
  const path = join(CACHE, name);
  if (existsSync(path)) return path;
  mkdirSync(CACHE, { recursive: true });
  const draft = join(CACHE, `${process.pid}-${name}`);
  await make(draft);
  renameSync(draft, path);
  return path;
}

export function gzipped(path: string): Promise<string> {
  return cached(`${basename(path)}.gz`, (copy) =>
    pipeline(createReadStream(path), createGzip(), createWriteStream(copy)),
  );
}

export function benchmarkCapture(kind: "mixed" | "flood", packets: number, seed = 1): Promise<string> {
  return cached(`${kind}-${packets}-${seed}.pcap`, (path) => {
    const args = [shared("tools/make-capture.mjs"), kind, `${packets}`, path, `${seed}`];
    execFileSync(process.execPath, ["--max-old-space-size=8192", ...args]);
  });
}

/** The prefix of a fixed split: add `-train.csv` or `-test.csv`. */
export async function benchmarkSplit(name: string): Promise<string> {
  return join(await cached("splits", (path) => execFileSync("python3", [shared("tools/make-splits.py"), path])), name);
}
