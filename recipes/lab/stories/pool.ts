import assert from "node:assert/strict";
import type { Run } from "../rig/run.ts";
import { type Scenario, type Server, type Service, scenario } from "../scenario.ts";
import { OUTAGES, outage } from "./mishaps.ts";
import { python } from "./routine.ts";

/** An application whose workers share a pool of connections. It meets errors only if `trouble` is given. */
export async function usePool(run: Run, url: string, trouble?: Promise<unknown>, lifetime = 3600) {
  const client = await run.client();
  const size = run.whole(5, 100);
  const queriesPerSecond = run.scale(10, 400) * Math.min(1, 90 / run.seconds);
  const { retryAfter } = run.note({ size, queriesPerSecond, retryAfter: (size / 50) * run.scale(0.2, 4) });
  const application = python("pool.py", url, size, size / queriesPerSecond, retryAfter, lifetime, run.seconds);
  const [report] = await Promise.all([client.sh(application, run.seconds + 60), trouble]);
  assert.match(report, trouble ? /worked [1-9]\d* failed [1-9]/ : /worked [1-9]\d* failed 0/);
  return client;
}

/** A pool at work, and its reconnect storms when the server restarts or falls silent. */
export function poolScenarios<Target extends Service>(
  server: Server<Target>,
  url: (service: Target) => string,
): Scenario[] {
  return [
    scenario(`${server.name}-pool`, server, { longRuns: 1 }, (run, service) => usePool(run, url(service))),
    ...OUTAGES.map((kind) =>
      scenario(`${server.name}-down-${kind}`, server, { seconds: [40, 90] }, (run, service) =>
        usePool(run, url(service), outage(run, service, kind)),
      ),
    ),
  ];
}
