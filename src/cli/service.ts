import { printNotice } from "./terminal.ts";

/** For a command that runs until it is stopped: SIGHUP calls `reload`, after which the user is told `reloaded`. */
export function runAsService(reloaded: string, reload: () => Promise<void>): void {
  process.on("SIGHUP", () =>
    reload().then(
      () => printNotice(reloaded),
      (error) => printNotice(`The reload failed, and detection goes on: ${error.message}`),
    ),
  );
  // Output that is redirected to a full disk must not end the watch.
  const handlers = process.stdout.listeners("error");
  process.stdout.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOSPC") for (const handle of handlers) handle(error);
  });
}
