import assert from "node:assert/strict";
import { scenario } from "../scenario.ts";
import { newPassword } from "../servers/accounts.ts";
import { bareHost } from "../servers/plain.ts";

export const packages = ["iodine", "iputils-ping"];

const FAR_END = "192.168.200.1";
const SECONDS = { busy: [30, 90], idle: [200, 600] } as const;

// The client is the host that tunnels, and the server stands where its resolver would.
export const scenarios = ["NULL", "TXT", "CNAME", "MX", "SRV", "A"].flatMap((type) =>
  [true, false].map((busy) => {
    const options = { truth: "dns-tunnel", runs: 1, ipv4Only: true, seconds: SECONDS[busy ? "busy" : "idle"] } as const;
    return scenario(`${type.toLowerCase()}-${busy ? "busy" : "idle"}`, bareHost, options, async (run) => {
      const { domain } = run.note({ domain: run.pick(["t.updates.example", "ns.cdn-sync.example", "a.b1.example"]) });
      const secret = `-f -P ${newPassword(run)}`;
      await run.server.serve(`iodined ${secret} ${FAR_END} ${domain}`, { ready: run.port("dns", 53, [], "udp") });
      const host = await run.attacker();
      await host.serve(`iodine ${secret} -r -T ${type} ${run.server.address} ${domain}`, {
        ready: `ping -c 1 -W 1 -I dns0 ${FAR_END}`,
      });
      const traffic = busy
        ? `-i ${run.scale(0.05, 0.5).toFixed(2)} -s ${run.whole(200, 1000)}`
        : `-i ${run.whole(20, 60)}`;
      assert.match(await host.runFor(run.seconds, `ping ${traffic} ${FAR_END}`), /bytes from/);
    });
  }),
);
