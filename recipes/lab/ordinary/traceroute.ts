import { scenario } from "../scenario.ts";
import { bareHost } from "../servers/plain.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["traceroute", "mtr-tiny"];

const COMMANDS = {
  udp: "traceroute -n",
  tcp: "traceroute -n -T -p 443",
  "mtr-icmp": "mtr -nrw -c 20 -i 0.5",
  "mtr-udp": "mtr -nrw -c 20 -u",
  "mtr-tcp": "mtr -nrw -c 20 -T -P 443",
};

export const scenarios = [
  ...Object.entries(COMMANDS).map(([name, command]) =>
    scenario(name, bareHost, {}, (run) =>
      routine(run, `${command} ${run.server.address}`, { every: [5, 30], prints: /^ *2[. ]/m }),
    ),
  ),
  // With no answer from the end of the path, traceroute goes on to 90 ports.
  scenario("udp-to-firewall", bareHost, {}, async (run) => {
    await run.server.drop("input", "meta l4proto udp");
    await routine(run, `traceroute -n ${run.server.address}`, { every: [30, 60], prints: /^30 +\*/m });
  }),
];
