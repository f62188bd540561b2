import type { ConsoleOptions, RunningConsole } from "./options.ts";

export type { ConsoleOptions, RunningConsole };

/** Starts the web console on loopback. It runs until it is closed. */
export async function serveConsole(options: ConsoleOptions = {}): Promise<RunningConsole> {
  return (await import("./server.ts")).startConsole(options);
}
