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

/** Whole-process wall time and peak memory of the median run. */
export function measure(command: string[], runs = 3): Measurement {
  return Array.from({ length: runs }, () => measureOnce(command)).sort((a, b) => a.seconds - b.seconds)[runs >> 1];
}

export function runPeer(peer: string, split: string, rows?: number): PeerResult {
  return JSON.parse(
    measureOnce([PEER_PYTHON, shared("tools/peer.py"), peer, split, ...(rows ? [`${rows}`] : [])]).stdout,
  );
}
