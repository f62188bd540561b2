import type { Run } from "../rig/run.ts";
import { scenario } from "../scenario.ts";
import { expectRequests, type Web, web } from "../servers/web.ts";
import { WELCOME } from "../servers/web-app.ts";
import { loginScenarios, OUTAGES, outage } from "../stories/mishaps.ts";
import { python } from "../stories/routine.ts";

export const packages = ["python3-requests"];

async function callApi(run: Run, site: Web, missingShare = 0.02): Promise<void> {
  const client = await run.client();
  const { rate, keepAlive } = run.note({
    rate: run.whole(5, run.seconds > 100 ? 10 : 50),
    keepAlive: run.chance(0.65),
  });
  await client.runFor(run.seconds + 5, python("api.py", site.url, `${keepAlive}`, rate, missingShare, run.seconds));
  expectRequests(run, site, run.seconds / 2);
}

const logIn = ({ url, form, user }: Web, password: string): string =>
  `${python("form_login.py", url + form.path, form.userField, user, form.passwordField, password)} | grep ${WELCOME}`;

export const scenarios = [
  ...([200, 303, 401] as const).flatMap((login) => loginScenarios(web({ tls: false, login }), logIn)),
  scenario("api", web(), { runs: 6, longRuns: 2 }, (run, site) => callApi(run, site)),
  scenario("api-mostly-missing", web(), {}, (run, site) => callApi(run, site, 0.7)),
  ...OUTAGES.map((kind) =>
    scenario(`api-down-${kind}`, web(), { seconds: [40, 90] }, (run, site) =>
      Promise.all([callApi(run, site), outage(run, site, kind)]),
    ),
  ),
];
