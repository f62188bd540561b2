import { formatCount } from "../core/format-count.ts";
import { printable } from "../core/printable.ts";
import type { Progress, RunOptions } from "../core/run-options.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
const CLEAR_LINE = "\r\x1b[K";
export const FAILED_STATUS = 2;
export const INTERRUPTED_STATUS = 130;

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}

export function printResult(text: string): void {
  clearProgress();
  process.stdout.write(`${text}\n`);
}

export function printNotice(notice: string): void {
  clearProgress();
  process.stderr.write(`${notice.split("\n").map(printable).join("\n")}\n`);
}

/**
 * For a run that has other outputs to complete: it goes on when standard output is closed or full. The main program's
 * handler, which would end it, is in another bundle.
 */
export function outliveStandardOutput(): void {
  let failed = false;
  process.stdout.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
    if (failed || error.code === "EPIPE") return;
    failed = true;
    printNotice(`weir: cannot write the output: ${error.message}; the other outputs go on`);
    process.exitCode = FAILED_STATUS;
  });
}

let lastDrawn = 0;
function drawProgress({ task, done, total }: Progress): void {
  if (performance.now() - lastDrawn < REDRAW_MS) return;
  lastDrawn = performance.now();
  const share = total ? Math.min(1, done / total) : 0;
  const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
  const state = total ? `${bar} ${Math.floor(share * 100)}%` : formatCount(done);
  process.stderr.write(`${CLEAR_LINE}${printable(task)} ${state}`);
}

/** Notices go to standard error, with a progress bar on a terminal. */
export function terminalOptions(): RunOptions {
  return { onNotice: printNotice, onProgress: process.stderr.isTTY ? drawProgress : undefined };
}

/** Like `terminalOptions`, and the first Ctrl-C or SIGTERM aborts `signal`; a second ends the process at once. */
export function interruptibleOptions(): RunOptions & { signal: AbortSignal } {
  const controller = new AbortController();
  const interrupt = (): void => (controller.signal.aborted ? process.exit(INTERRUPTED_STATUS) : controller.abort());
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  return { ...terminalOptions(), signal: controller.signal };
}
