import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { scenario } from "../scenario.ts";
import { mail } from "../servers/mail.ts";
import { busyHost, COMMON_PORTS } from "../servers/plain.ts";
import { postgres } from "../servers/postgres.ts";
import { sshd } from "../servers/ssh.ts";
import { PRIVATE_PATH, web } from "../servers/web.ts";
import { OUTAGES, retryThroughOutage } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["monitoring-plugins-basic"];

const check = (plugin: string, port: number | string, options = ""): string =>
  `/usr/lib/nagios/plugins/check_${plugin} -H ${SERVER} -p ${port} ${options}`;
const every = [0.5, 10] as const;
const FURTHER_PORTS = [53, 111, 445, 636, 1883, 2049, 2379, 3000, 5601, 9200];

function checkPorts(run: Run, open: number[], count: number): Promise<void> {
  const closed = [...COMMON_PORTS, ...FURTHER_PORTS].filter((port) => !open.includes(port));
  const { ports } = run.note({ ports: [...open, ...closed].slice(0, Math.max(count, open.length + 2)) });
  const round = `echo ${ports.join(" ")} | xargs -n 1 -P ${run.pick([1, 12])} sh -c '${check("tcp", "$0", "-t 2")} || true'`;
  return routine(run, round, { every: [5, 20], prints: /^(?=.*TCP OK)(?=.*(refused|timeout))/s });
}

export const scenarios = [
  scenario("ssh-banner", sshd, { runs: 4, longRuns: 2 }, (run, { port }) =>
    routine(run, check("ssh", port), { every, mostClients: 3 }),
  ),
  scenario("dozen-ports", busyHost, { runs: 5, longRuns: 2 }, (run, { open }) => checkPorts(run, open, 12)),
  scenario("many-ports", busyHost, { runs: 4 }, (run, { open }) => checkPorts(run, open, run.whole(15, 26))),
  scenario("http", web(), {}, (run, { port, tls }) =>
    routine(run, check("http", port, tls ? "-S" : ""), { every, mostClients: 4 }),
  ),
  scenario("http-expecting-401", web(), {}, (run, { port, tls }) =>
    routine(run, check("http", port, `${tls ? "-S" : ""} -u ${PRIVATE_PATH} -e 401`), { every }),
  ),
  scenario("smtp", mail("smtp"), {}, (run, { port }) => routine(run, check("smtp", port), { every })),
  scenario("imap-tls", mail("imap", "implicit"), {}, (run, { port }) =>
    routine(run, check("imap", port, "-S"), { every }),
  ),
  scenario("postgres-port", postgres(), {}, (run, { port }) => routine(run, check("tcp", port), { every })),
  ...OUTAGES.map((kind) =>
    scenario(`ssh-down-${kind}`, sshd, { runs: 1, seconds: [40, 90] }, (run, ssh) =>
      retryThroughOutage(run, ssh, kind, check("ssh", ssh.port)),
    ),
  ),
];
