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
  ...loginScenarios(web({ tls: false, login: "basic" }), undefined, { longRuns: 1 }),
  ...loginScenarios(web({ tls: true, login: "basic" })),
  ...([200, 302, 401] as const).flatMap((login) => loginScenarios(web({ tls: login === 302, login }))),
  ...loginScenarios(vsftpd()),
  ...OUTAGES.map((kind) =>
    scenario(`server-down-${kind}`, web(), { seconds: [40, 90] }, (run, site) => retryThroughOutage(run, site, kind)),
  ),
];
