import type { Host } from "../rig/host.ts";
import { type Run, sleep } from "../rig/run.ts";
import { expectRequests, type Web } from "../servers/web.ts";

export const PROXY_PORT = 8888;

/** A host's address as it stands before a port. */
export const bracketed = ({ address }: Host): string => (address.includes(":") ? `[${address}]` : address);

/** Visitors who reach the site through a proxy, so that the server sees all that they do come from one address. */
export async function visitThrough(run: Run, proxy: Host, site: Web): Promise<void> {
  const { visitors, interval } = run.note({
    visitors: run.whole(3, 12),
    interval: run.scale(0.7, 4) * Math.max(1, run.seconds / 200),
  });
  const viaProxy = (command: string): string =>
    command.replaceAll(site.url, `http://${bracketed(proxy)}:${PROXY_PORT}`);
  const browse = viaProxy(
    `curl -sZ ${site.url}/{articles/$((RANDOM % ${site.articles})).html,style.css,favicon.ico} '${site.url}/pictures/file[1-${run.whole(2, 20)}].jpg' > /dev/null`,
  );
  const visit = async (): Promise<void> => {
    const visitor = await run.network.addClient();
    await sleep(run.between(0, interval));
    await run.every(interval, async () => {
      await visitor.attempt(browse, 10);
      if (!run.chance(0.15)) return;
      if (run.chance(0.25)) await visitor.attempt(viaProxy(site.login(`${site.password}x`)), 10);
      await visitor.attempt(viaProxy(site.login(site.password)), 10);
    });
  };
  await Promise.all(Array.from({ length: visitors }, visit));
  run.expectLogins(proxy, { wrong: [0] });
  expectRequests(run, site, 50);
}
