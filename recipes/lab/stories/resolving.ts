import assert from "node:assert/strict";
import type { Host } from "../rig/host.ts";
import type { Run } from "../rig/run.ts";
import { type Scenario, scenario } from "../scenario.ts";
import { nameServer, questions, type Resolver } from "../servers/dns.ts";
import { bareHost } from "../servers/plain.ts";
import { outage } from "./mishaps.ts";

/** The resolver's own users, who are on its host and so out of the capture's sight. */
async function ask(run: Run, resolver: Host): Promise<void> {
  const { rate } = run.note({ rate: Math.ceil(run.scale(10, 600) * Math.min(1, 90 / run.seconds)) });
  const load = `dnsperf -s ${resolver.address} -d ${questions(run, 5000)} -Q ${rate} -l ${run.seconds}`;
  assert.match(await resolver.sh(load, run.seconds + 30), /NOERROR [1-9]/);
  run.expectPackets("udp port 53", 100);
}

/** A caching resolver that asks the server, or that is the server and gets its answers from outside. */
export function resolverScenarios(resolver: Resolver, upstream: Resolver): Scenario[] {
  const forward = async (run: Run): Promise<void> => {
    const client = await run.client();
    await resolver(client, run.server);
    await ask(run, client);
  };
  return [
    scenario("forwarding", nameServer(upstream), { runs: 3, longRuns: 1 }, forward),
    scenario("upstream-down", nameServer(upstream), { seconds: [40, 90] }, (run, daemon) =>
      Promise.all([forward(run), outage(run, { daemon }, run.pick(["refused", "dropped"]))]),
    ),
    scenario("on-the-server", bareHost, {}, async (run) => {
      const outside = await run.client();
      await upstream(outside);
      await resolver(run.server, outside);
      await ask(run, run.server);
    }),
  ];
}
