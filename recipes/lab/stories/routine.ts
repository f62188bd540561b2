import assert from "node:assert/strict";
import { join } from "node:path";
import { type Run, sleep } from "../rig/run.ts";

interface Routine {
  /** The range that the seconds between two calls are drawn from. A long run stretches it. */
  readonly every: readonly [number, number];
  readonly mostClients?: number;
  /** What the command prints when it has worked. With this, its exit status does not count. */
  readonly prints?: RegExp;
}

/** Clients that run a command again and again. It must work every time. */
export async function routine(run: Run, command: string, { every, mostClients = 1, prints }: Routine): Promise<void> {
  const { clients, interval } = run.note({
    clients: run.whole(1, mostClients),
    interval: run.scale(...every) * Math.max(1, run.seconds / 200),
  });
  await run.clients(clients, async (client, at) => {
    await sleep((at / clients) * Math.min(interval, 10));
    await run.every(interval, async () => {
      if (prints) assert.match((await client.attempt(command)).output, prints);
      else await client.sh(command);
    });
  });
}

/** Begins a command with an empty folder to work in. */
export const IN_NEW_FOLDER = `cd $(mktemp -d); trap 'rm -rf "$PWD"' EXIT;`;

/** The command that runs a script in `clients`, for libraries that are no command themselves. */
export function python(script: string, ...words: (string | number)[]): string {
  return `python3 ${join(import.meta.dirname, "../clients", script)} ${words.map((word) => `'${word}'`).join(" ")}`;
}
