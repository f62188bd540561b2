import type { Server, Service } from "../scenario.ts";
import { sshd } from "./ssh.ts";
import { web } from "./web.ts";

/** A host on which the scenario starts whatever it needs. */
export const bareHost: Server<void> = { name: "host", packages: [], start: async () => {} };

/** A collector that takes datagrams and never answers. */
export function udpSink(name: string, usual: number): Server<Pick<Service, "port" | "daemon">> {
  return {
    name,
    packages: ["socat"],
    async start(run) {
      const port = run.port(name, usual, [usual + 1000, usual + 20_000], "udp");
      return { port, daemon: await run.server.serve(`socat -u UDP6-RECV:${port} /dev/null`, { ready: port }) };
    },
  };
}

export const COMMON_PORTS = [21, 25, 110, 143, 389, 587, 993, 3306, 5432, 5672, 6379, 8081, 9090, 9100, 11211, 27017];

/** SSH, a web site and a few more open ports. The other ports refuse, or a firewall drops what is sent to them. */
export const busyHost: Server<Pick<Service, "port" | "visit"> & { open: number[] }> = {
  name: "host",
  packages: ["socat", ...sshd.packages, ...web().packages],
  async start(run) {
    const { port, visit } = await web().start(run);
    const ssh = await sshd.start(run);
    const others = run.random.shuffle([...COMMON_PORTS]).slice(0, run.whole(3, 9));
    for (const other of others) {
      await run.server.serve(
        `socat TCP6-LISTEN:${run.port("other", other)},fork,reuseaddr 'SYSTEM:echo ready; sleep 2'`,
        { ready: other },
      );
    }
    const open = [port, ssh.port, ...others];
    if (run.note({ firewall: run.chance(0.4) }).firewall) {
      await run.server.drop("input", `tcp dport != { ${open} }`, "meta l4proto udp");
    }
    return { port, visit, open };
  },
};
