import { expect, test } from "vitest";
import { BROWSER, blocksOf, CLIENT, OLD_AGENT, PROBES, pageLoad, SITE, webIncidents } from "../support/web.ts";

const missing = (count, uriOf, more = {}) =>
  Array.from({ length: count }, (_, at) => ({ uri: uriOf(at), status: 404, ...more }));
const word = (at) => (1e6 + 7919 * at).toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const article = (at) => `/blog/2019/notes-on-${word(at)}-and-more/`;

test.each([0.01, 5, 1800])("a scan at one path in %d s is one incident of true size, and is blocked", async (gap) => {
  const found = await webIncidents(PROBES, gap);
  expect(found).toMatchObject([{ kind: "web-scan", events: PROBES.length, service: "http" }]);
  expect(found[0].reasons[0]).toMatch(/different paths that are not there, such as .*\/web\/wp-login/);
  expect(blocksOf(found)).toEqual([CLIENT]);
});

test("a list of plain words is reported, and blocked only when it is long and pries", async () => {
  const words = missing(200, (at) => `/${at % 40 === 0 ? "." : ""}${word(at)}`);
  const [short, long] = [await webIncidents(words.slice(0, 60)), await webIncidents(words)];
  expect(short).toMatchObject([{ kind: "web-scan" }]);
  expect([blocksOf(short), blocksOf(long)]).toEqual([[], [CLIENT]]);
});

test.each([
  [
    "a page of broken pictures",
    [...pageLoad(), ...missing(200, (at) => `/img/${word(at)}.jpg`, { referrer: `${SITE}/` })],
  ],
  ["a missing icon", missing(500, () => "/favicon.ico")],
  ["every size of icon", missing(30, (at) => `/apple-touch-icon-${at}x${at}.png`)],
  ["a crawler on a site that has moved", missing(300, article, { agent: "Mozilla/5.0 (compatible; SomeBot/1.0)" })],
  ["a nameless checker of old links", missing(300, article)],
  ["a client that looks up records", missing(300, (at) => `/api/orders/${at}`)],
  ["a client that waits for builds' logs", missing(300, (at) => `/builds/${at}/output.log`)],
  ["an administrator's script", missing(300, (at) => `/api/admin/users/${word(at)}`)],
  ["a package manager", missing(300, (at) => `/${word(at)}`, { agent: "npm/10.8.2 node/v20.1.0" })],
  ["a file manager on a WebDAV share", missing(100, (at) => `/${word(at)}/.hidden`, { method: "PROPFIND" })],
])("%s is no scan", async (_, requests) => {
  expect(await webIncidents(requests)).toEqual([]);
});

test.each([
  [
    "a browser that another site's page drives",
    PROBES.map((probe) => ({ ...probe, referrer: "http://other.example/" })),
  ],
  [
    "a search engine that follows planted links",
    [{ uri: "/robots.txt" }, ...PROBES].map((one) => ({ ...one, agent: "SomeBot/1.0" })),
  ],
  ["a browser that a page drives without naming itself", PROBES.map((probe) => ({ ...probe, ...BROWSER }))],
  ["a browser in a log, which shows no headers", PROBES.map((probe) => ({ ...probe, agent: BROWSER.agent }))],
  ["an old browser that has used the site", [...pageLoad(), ...PROBES].map((one) => ({ ...one, agent: OLD_AGENT }))],
  [
    "a driven browser that is then sent to a broken page of the site",
    [
      ...missing(80, (at) => `/${word(at)}/.env`, { referrer: "http://other.example/" }),
      { uri: "/gone.php", status: 404, referrer: `${SITE}/` },
    ],
  ],
  ["a client that looks before it uploads", PROBES.flatMap((one) => [one, { ...one, method: "PUT", status: 201 }])],
  [
    "a file manager that looks for each folder's settings",
    [{ uri: "/", method: "PROPFIND", status: 207 }, ...missing(40, (at) => `/${word(at)}/desktop.ini`)],
  ],
  [
    "a package manager whose packages are named like tools",
    missing(60, (at) => `/simple/${["setup", "config", "debug"][at % 3]}${word(at)}/`, { agent: "pip/24.0" }),
  ],
])("%s is not blocked", async (_, requests) => {
  expect(blocksOf(await webIncidents(requests))).toEqual([]);
});

test("a crawler's name alone excuses nobody", async () => {
  expect(blocksOf(await webIncidents(PROBES.map((probe) => ({ ...probe, agent: "SomeBot/1.0" }))))).toEqual([CLIENT]);
});
