import { scenario } from "../scenario.ts";
import { vsftpd } from "../servers/ftp.ts";
import { expectRequests, web } from "../servers/web.ts";
import { loginScenarios, OUTAGES, retryThroughOutage } from "../stories/mishaps.ts";

export const packages = ["curl"];

export const scenarios = [
  scenario("api", web(), { runs: 4 }, async (run, site) => {
    const client = await run.client();
    const { rate, keepAlive } = run.note({ rate: run.whole(5, 50), keepAlive: run.chance(0.6) });
    const closing = keepAlive ? "" : "--http1.1 -H 'Connection: close'";
    await client.runFor(
      run.seconds,
      `curl -sS --rate ${rate}/s ${closing} '${site.url}/app/orders/7?page=[1-5000]' > /dev/null`,
    );
    expectRequests(run, site, run.seconds);
  }),
  scenario("busy-script", web(), { runs: 5, seconds: [12, 25] }, async (run, site) => {
    const client = await run.client();
    const { rate, lanes } = run.note({ rate: run.whole(200, 800), lanes: run.pick([1, 1, 4, 8]) });
    const closing = run.chance(0.3) && !site.tls ? "-H 'Connection: close'" : "";
    const poll = `curl -sS --rate ${Math.round(rate / lanes)}/s ${closing} '${site.url}/app/health#[1-50000]' > /dev/null`;
    await client.runFor(run.seconds, `for lane in $(seq ${lanes}); do ${poll} & done; wait`);
    expectRequests(run, site, 3 * run.seconds);
  }),
  ...loginScenarios(web({ tls: false, login: "basic" }), undefined, { longRuns: 1 }),
  ...loginScenarios(web({ tls: true, login: "basic" })),
  ...([200, 302, 303, 401] as const).flatMap((login) => loginScenarios(web({ tls: login === 302, login }))),
  ...loginScenarios(vsftpd()),
  ...OUTAGES.map((kind) =>
    scenario(`server-down-${kind}`, web(), { seconds: [40, 90] }, (run, site) => retryThroughOutage(run, site, kind)),
  ),
];
