import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { launchChromium } from "../../../scripts/chromium.ts";
import type { Host } from "../rig/host.ts";
import { SERVER } from "../rig/network.ts";
import { type Run, sleep } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { expectRequests, PRIVATE_PATH, type Web, web } from "../servers/web.ts";
import { ALBUMS } from "../servers/web-site.ts";
import { changePasswordLater, typedPasswords } from "../stories/mishaps.ts";

export const packages = ["chromium"];

/** A browser in a new client. It looks up no name but the server's, and takes the lab's own certificate. */
async function openBrowser(run: Run): Promise<{ client: Host; page: Page }> {
  const client = await run.client();
  const flags = `--host-resolver-rules="MAP * ~NOTFOUND, EXCLUDE ${SERVER}" --ignore-certificate-errors`;
  put("/srv/bin/chromium", `#!/bin/sh\nexec nice ${client.enter.join(" ")} /usr/bin/chromium ${flags} "$@"`, 0o755);
  process.env.PATH = `/srv/bin:${process.env.PATH}`;
  const page = await (await launchChromium()).newPage();
  page.setDefaultTimeout(120_000);
  return { client, page };
}

async function albums(run: Run, site: Web): Promise<void> {
  const { page } = await openBrowser(run);
  await run.every(run.scale(4, 20), (turn) => page.goto(`${site.url}/albums/${turn % ALBUMS}.html`));
  expectRequests(run, site, 100, /^[24]/);
}

async function mistyped(run: Run, site: Web): Promise<void> {
  const { client, page } = await openBrowser(run);
  const { typed, slips, givesUp } = typedPasswords(run, site.password);
  const { url, form, user } = site;
  await page.goto(url + (site.protocol === "http-form" ? form.path : "/"));
  for (const password of typed) {
    await sleep(run.scale(2, 8));
    if (site.protocol === "http-form") {
      await page.fill(`[name=${form.userField}]`, user);
      await page.fill(`[name=${form.passwordField}]`, password);
      await Promise.all([page.waitForEvent("load"), page.click("button")]);
    } else await openPrivatePage(page, site, password);
  }
  run.expectLogins(client, { wrong: [slips, slips], right: givesUp ? [0, 0] : [1] });
}

/** A refused password ends in an error page. */
const openPrivatePage = (page: Page, { url, user }: Web, password: string): Promise<unknown> =>
  page.goto(url.replace("//", `//${user}:${password}@`) + PRIVATE_PATH).catch(() => {});

export const scenarios = [
  scenario("thumbnails-http1", web({ tls: false }), { runs: 4 }, albums),
  scenario("thumbnails-http1-tls", web({ tls: true, http2: false }), {}, albums),
  scenario("thumbnails-http2", web({ tls: true }), { runs: 5 }, async (run, site) => {
    await albums(run, site);
    assert(site.requests().some(({ request }) => request.endsWith("HTTP/2.0")));
  }),
  scenario("broken-pictures", web({ neglected: true }), { runs: 4 }, async (run, site) => {
    await albums(run, site);
    expectRequests(run, site, 25, /404/);
  }),
  scenario("reading", web(), { longRuns: 1 }, async (run, site) => {
    const { page } = await openBrowser(run);
    const pause = run.scale(1, 6) * Math.max(1, run.seconds / 200);
    await run.every(pause, () => page.goto(`${site.url}/articles/${run.random.below(site.articles * 1.2)}.html`));
    expectRequests(run, site, 4);
  }),
  ...[false, true].flatMap((tls) =>
    (["basic", 200, 302, 401] as const).map((login) => {
      const server = web({ tls, login });
      return scenario(`${server.name}-mistyped`, server, {}, mistyped);
    }),
  ),
  scenario("dashboard-password-changed", web({ login: "basic" }), { seconds: [60, 90] }, async (run, site) => {
    const { client, page } = await openBrowser(run);
    await Promise.all([
      run.every(run.scale(2, 5), () => openPrivatePage(page, site, site.password)),
      changePasswordLater(run, site),
    ]);
    run.expectLogins(client, { wrong: [4], right: [1] });
  }),
];
