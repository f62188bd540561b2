import assert from "node:assert/strict";
import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";

export const packages = ["iperf3"];

async function measure(run: Run, udp: boolean): Promise<void> {
  const port = run.port("iperf3", 5201, [5001, 9000], udp ? "udp" : "tcp");
  await run.server.serve(`iperf3 -s -p ${port}`, { ready: port });
  const { streams, reverse, length, packetsPerSecond } = run.note({
    streams: udp ? 1 : run.whole(1, 16),
    reverse: run.chance(0.25),
    length: udp ? run.pick([200, 1200, 1400]) : 1448,
    packetsPerSecond: run.whole(500, (udp ? 250_000 : 130_000) / run.seconds),
  });
  const load = `${udp ? `-u -l ${length}` : ""} ${reverse ? "-R" : ""} -P ${streams} -b ${Math.round((packetsPerSecond * length * 8) / streams)}`;
  const client = await run.client();
  assert.match(await client.sh(`iperf3 -c ${SERVER} -p ${port} -i 0 -t ${run.seconds} ${load}`), /receiver/);
}

const options = { runs: 4, seconds: [20, 40], snapLength: 128 } as const;

export const scenarios = ["tcp", "udp"].map((name) =>
  scenario(name, bareHost, options, (run) => measure(run, name === "udp")),
);
