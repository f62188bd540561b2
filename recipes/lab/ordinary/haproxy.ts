import type { Host } from "../rig/host.ts";
import { type Run, sleep } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { type Service, scenario } from "../scenario.ts";
import { CERTIFICATE } from "../servers/certificate.ts";
import { mail } from "../servers/mail.ts";
import { mariadb } from "../servers/mariadb.ts";
import { postgres } from "../servers/postgres.ts";
import { sshd } from "../servers/ssh.ts";
import { type Web, web } from "../servers/web.ts";
import { OUTAGES, outage } from "../stories/mishaps.ts";
import { bracketed, PROXY_PORT, visitThrough } from "../stories/proxying.ts";

export const packages = ["haproxy"];

async function start(run: Run, { port }: Service, settings: string, serverOptions = ""): Promise<Host> {
  const host = await run.client();
  const { checkMs } = run.note({ checkMs: run.pick([500, 1000, 2000]) });
  const path = put(
    "/srv/haproxy.cfg",
    `global
    maxconn 500
    listen lab
    bind :::${PROXY_PORT} v4v6
    timeout connect 3s
    timeout check 3s
    timeout client 30s
    timeout server 30s
    ${settings}
    server one ${bracketed(run.server)}:${port} check inter ${checkMs} ${serverOptions}`,
  );
  await host.serve(`haproxy -db -f ${path}`, { ready: PROXY_PORT });
  return host;
}

async function proxy(run: Run, site: Web): Promise<void> {
  const { check, reuse } = run.note({
    check: run.pick(["option httpchk GET /app/health", "option httpchk HEAD /", ""]),
    reuse: run.pick(["http-reuse always", "option http-server-close"]),
  });
  await visitThrough(
    run,
    await start(
      run,
      site,
      `mode http\noption forwardfor\n${check}\n${reuse}`,
      site.tls ? `ssl ca-file ${CERTIFICATE}` : "",
    ),
    site,
  );
}

const CHECKS = [
  [sshd, ""],
  [postgres(), "option pgsql-check user haproxy"],
  [mariadb(), ""],
  [mail("smtp"), "option smtpchk"],
] as const;

export const scenarios = [
  scenario("reverse-proxy", web(), { runs: 5, longRuns: 1 }, proxy),
  ...OUTAGES.map((kind) =>
    scenario(`backend-down-${kind}`, web(), { seconds: [40, 90] }, (run, site) =>
      Promise.all([proxy(run, site), outage(run, site, kind)]),
    ),
  ),
  ...CHECKS.map(([server, check]) =>
    scenario<Service>(`${server.name}-health-checks`, server, {}, async (run, service) => {
      await start(run, service, check);
      await sleep(run.seconds);
      run.expectPackets(`dst port ${service.port}`, 20);
    }),
  ),
];
