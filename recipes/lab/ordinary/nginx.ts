import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { type Web, web } from "../servers/web.ts";
import { OUTAGES, outage } from "../stories/mishaps.ts";
import { bracketed, PROXY_PORT, visitThrough } from "../stories/proxying.ts";

export const packages = ["nginx-light"];

/** Debian's nginx has no health checks of its own, so a probe asks for the health page through it. */
async function proxy(run: Run, site: Web): Promise<void> {
  const host = await run.client();
  const { keepAlive } = run.note({ keepAlive: run.chance(0.5) });
  const settings = put(
    "/srv/proxy.conf",
    `daemon off; user www-data; pid /run/proxy.pid; error_log stderr; events {}
    http {
      access_log off;
      upstream site { server ${bracketed(run.server)}:${site.port}; ${keepAlive ? "keepalive 16;" : ""} }
      server {
        listen [::]:${PROXY_PORT} ipv6only=off;
        proxy_connect_timeout 3;
        proxy_set_header X-Forwarded-For $remote_addr;
        ${keepAlive ? 'proxy_http_version 1.1; proxy_set_header Connection "";' : ""}
        location / { proxy_pass ${site.tls ? "https" : "http"}://site; }
      }
    }`,
  );
  await host.serve(`nginx -e stderr -c ${settings}`, { ready: PROXY_PORT });
  await Promise.all([
    visitThrough(run, host, site),
    run.every(2, () => host.attempt(`curl -s localhost:${PROXY_PORT}/app/health`, 5)),
  ]);
}

export const scenarios = [
  scenario("reverse-proxy", web(), { runs: 5, longRuns: 1 }, proxy),
  ...OUTAGES.map((kind) =>
    scenario(`backend-down-${kind}`, web(), { seconds: [40, 90] }, (run, site) =>
      Promise.all([proxy(run, site), outage(run, site, kind)]),
    ),
  ),
];
