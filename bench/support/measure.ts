import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { ROOT, shared } from "./inputs.ts";

export interface Measurement {
  seconds: number;
  megabytes: number;
  stdout: string;
}

export interface PeerResult {
  read_s: number;
  fit_s: number;
  predict_s: number;
  mcc: number;
  macro_f1: number;
}

/** The Python that has scikit-learn, LightGBM, XGBoost and PyTorch. */
export const PEER_PYTHON = process.env.WEIR_PEER_PYTHON ?? "python3";

export function weirCommand(...args: string[]): string[] {
  return [process.execPath, join(ROOT, "dist/weir.js"), ...args];
}

function measureOnce(command: string[]): Measurement {
  const start = performance.now();
  const run = spawnSync("/usr/bin/time", ["-f", "%M", ...command], { encoding: "utf8", maxBuffer: 1 << 30 });
  const seconds = (performance.now() - start) / 1000;
  if (run.status !== 0) throw new Error(`${command.join(" ")} failed: ${run.error ?? run.stderr}`);
  return { seconds, megabytes: Number(run.stderr.trim().split("\n").at(-1)) / 1024, stdout: run.stdout };
}

export const medianOf = (runs: Measurement[]): Measurement =>
  runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1];

/** Whole-process wall time and peak memory of the median run. */
export function measure(command: string[], runs = 3): Measurement {
  return measureInTurn([command], runs)[0];
}

/** Like `measure`, with the commands taking turns, so that a slow spell of the machine falls on all alike. */
export function measureInTurn(commands: string[][], runs = 3): Measurement[] {
  const rounds = Array.from({ length: runs }, () => commands.map(measureOnce));
  return commands.map((_, at) => medianOf(rounds.map((round) => round[at])));
}

/** A script in a fresh process, which finds the library as `weir` and the arguments as `args`. */
export function libraryCommand(script: string, ...args: string[]): string[] {
  const start = "const [, library, ...args] = process.argv; const weir = await import(library);";
  return [process.execPath, "--input-type=module", "-e", start + script, join(ROOT, "dist/index.js"), ...args];
}

/** The command with the file coming down a pipe. */
export function piped(path: string, command: string[]): string[] {
  return ["sh", "-c", 'cat "$0" | "$@"', path, ...command];
}

export function threeDigits(value: number): number {
  return Number(value.toPrecision(3));
}

export function runPeer(peer: string, split: string, rows?: number): PeerResult {
  return JSON.parse(
    measureOnce([PEER_PYTHON, shared("tools/peer.py"), peer, split, ...(rows ? [`${rows}`] : [])]).stdout,
  );
}
