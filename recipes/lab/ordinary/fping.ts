import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["fping"];

export const scenarios = [
  scenario("whole-subnet", bareHost, { runs: 4, longRuns: 1, ipv4Only: true }, async (run) => {
    const subnet = await run.network.populateSubnet(run.whole(20, 400));
    await routine(run, `fping -r ${run.pick([0, 1, 3])} -g ${subnet}`, { every: [15, 60], prints: /is alive/ });
  }),
  scenario("known-hosts", bareHost, { runs: 3, ipv4Only: true }, async (run) => {
    await run.network.populateSubnet(run.whole(10, 120));
    const command = `fping -q -c ${run.pick([3, 5, 20])} -p 500 ${run.network.serverAddresses.join(" ")}`;
    await routine(run, command, { every: [10, 30], prints: /min\/avg\/max/ });
  }),
];
