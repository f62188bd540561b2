import assert from "node:assert/strict";
import type { Host } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { type LoginService, scenario } from "../scenario.ts";
import { postgres } from "../servers/postgres.ts";

export const packages = ["postgresql"];

async function load(run: Run, client: Host, { user, password, port }: LoginService, options: string): Promise<void> {
  const report = await client.sh(
    `pgbench -n -T ${run.seconds} ${options} postgres://${user}:${password}@${SERVER}:${port}/app`,
    run.seconds + 150,
  );
  assert.match(report, /actually processed: [1-9]/);
}

export const scenarios = [postgres(), postgres({ tls: "starttls" })].flatMap((server) => [
  scenario(`${server.name}-pool`, server, {}, async (run, database) => {
    const { size, rate } = run.note({ size: run.whole(20, 120), rate: run.whole(20, 800) });
    await load(run, await run.client(), database, `-S -c ${size} -j ${Math.ceil(size / 4)} -R ${rate} -L 2000`);
  }),
  scenario(`${server.name}-connection-a-query`, server, {}, async (run, database) => {
    const { rate } = run.note({ rate: run.whole(3, 30) });
    await load(run, await run.client(), database, `-S -C -c 12 -j 12 -R ${rate} -L 2000`);
  }),
]);
