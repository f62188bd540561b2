import { availableParallelism } from "node:os";
import type { TransferListItem } from "node:worker_threads";
import type { Tinypool } from "tinypool";
import { addressSpaceLimit } from "./memory-limit.ts";
import { packageFile } from "./package-file.ts";
import type { RunOptions } from "./run-options.ts";

/** A thread that cannot reserve its address space ends the whole process. */
const THREAD_KILOBYTES = 2 ** 21;

let pool: Promise<Tinypool> | undefined;

function threadsThatFit(): number {
  return Math.max(1, Math.floor((addressSpaceLimit() ?? Number.POSITIVE_INFINITY) / THREAD_KILOBYTES));
}

/** How many threads a job may keep busy, the calling one included. */
export function threadCount(options: RunOptions): number {
  return options.threads ?? Math.min(availableParallelism(), threadsThatFit());
}

/**
 * Calls the function `name` that `MODULE.worker.ts` exports, on a pooled thread. Threads start on demand, are reused
 * by later jobs, and do not keep the process alive. Arrays on a SharedArrayBuffer cross without a copy.
 */
export async function runInWorker<Result>(
  module: string,
  name: string,
  input: unknown,
  options: { signal?: AbortSignal; transferList?: TransferListItem[] } = {},
): Promise<Result> {
  pool ??= import("tinypool").then(
    ({ Tinypool }) =>
      new Tinypool({
        minThreads: 0,
        maxThreads: availableParallelism(),
        idleTimeout: 10_000,
        execArgv: [],
        // A thread that ends would close again the descriptors that its sockets had closed, and by then are other files'.
        trackUnmanagedFds: false,
      }),
  );
  return (await pool).run(input, { ...options, name, filename: packageFile(`dist/${module}.worker.js`) });
}
