import assert from "node:assert/strict";
import { SERVER } from "../rig/network.ts";
import { type Server, scenario } from "../scenario.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["chrony", "sntp"];

/** With `-x`, chronyd leaves the machine's clock alone. */
const chronyd = (name: string): string =>
  `chronyd -d -x -u root 'pidfile /run/${name}.pid' 'bindcmdaddress /' 'cmdport 0'`;

const timeServer: Server<unknown> = {
  name: "ntp",
  packages: [],
  start: (run) =>
    run.server.serve(`${chronyd("server")} 'local stratum 3' allow`, { ready: run.port("ntp", 123, [], "udp") }),
};

export const scenarios = [
  scenario("many-clients", timeServer, { runs: 3, longRuns: 1 }, (run) =>
    run.clients(run.note({ clients: run.whole(3, 25) }).clients, async (client) => {
      const source = `'server ${SERVER} iburst minpoll ${run.pick([-2, 0, 2, 4])} maxpoll 5'`;
      assert.match(await client.runFor(run.seconds, `${chronyd(client.name)} ${source}`), /Selected source/);
    }),
  ),
  scenario("sntp-from-cron", timeServer, {}, (run) =>
    routine(run, `sntp ${SERVER} || sntp ${SERVER}`, { every: [2, 15], mostClients: 10 }),
  ),
];
