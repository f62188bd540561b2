import { SERVER } from "../rig/network.ts";
import { put } from "../rig/sandbox.ts";
import { type Server, scenario } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["snmp"];

/** Gives the options and the address that a client needs. */
const snmpd: Server<string> = {
  name: "snmp",
  packages: ["snmpd"],
  async start(run) {
    const secret = `${newPassword(run)}-lab`;
    const port = run.port("snmp", 161, [1161], "udp");
    const transport = run.network.ipv6 ? "udp6" : "udp";
    const settings = put(
      "/srv/snmpd.conf",
      `rocommunity ${secret}\nrocommunity6 ${secret}\ncreateUser poller SHA ${secret} AES\nrouser poller`,
    );
    await run.server.serve(`snmpd -f -C -c ${settings} ${transport}:${port}`, { ready: port });
    const { version } = run.note({ version: run.pick(["2c", "2c", "3"]) });
    const login = version === "3" ? `-l authPriv -u poller -a SHA -A ${secret} -x AES -X ${secret}` : `-c ${secret}`;
    return `-v ${version} ${login} ${transport}:${SERVER}:${port}`;
  },
};

export const scenarios = [
  scenario("walk", snmpd, { runs: 4 }, async (run, agent) => {
    const client = await run.client();
    await run.every(30, () => client.runFor(run.left, `snmpwalk ${agent} .1.3.6.1.2.1 > /dev/null`));
    run.expectPackets("udp", 200);
  }),
  scenario("bulk-polling", snmpd, { longRuns: 1 }, (run, agent) =>
    routine(run, `for table in 1 2 31 25.2; do snmpbulkwalk ${agent} .1.3.6.1.2.1.$table; done`, {
      every: [2, 15],
      prints: /Counter32/,
    }),
  ),
];
