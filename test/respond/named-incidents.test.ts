import { createSocket } from "node:dgram";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  addIgnoreRule,
  calibrateDetector,
  detectIncidents,
  extractIncident,
  markIncident,
  openStore,
  saveModel,
} from "weir-ids";
import { Dice } from "../../generator/dice.ts";
import { ZeekLogs } from "../../generator/zeek-logs.ts";
import { jsonLines, scratchFolder } from "../support/weir.ts";

// Incidents about domains, whose target is only the resolver or server that their host used.

const scratch = scratchFolder();
const [HOST, RESOLVER, SITE] = ["10.1.1.7", "10.1.1.53", "203.0.113.9"];
const LURE = "paypal-account-verify.secure-login-000.top";
const dice = new Dice(19);
const text = (length) => Array.from({ length }, () => dice.pick("abcdefghijklmnopqrstuvwxyz234567")).join("");
let [store, reports, folder] = [];

function logsOf(name, { domains, resolver = RESOLVER }) {
  const logs = new ZeekLogs(scratch(name));
  for (let [at, checkIns, next] = [0, 0, 0]; checkIns < 200; at++) {
    const [ask, call] = [resolver, SITE].map((server) => ({ at, client: HOST, server }));
    if (at < 100) logs.lookup(ask, `${text(50)}.${domains[at % domains.length]}`, text(90), 16);
    if (at < 600 && at % 10 === 0) logs.lookup(ask, "www.google.com", "192.0.2.200");
    if (at === 40) logs.lookup(ask, LURE, SITE);
    if (at === 40) logs.connection(call, 900, 9000);
    if (at === 41) logs.connection({ ...call, server: "192.0.2.200" }, 900, 9000);
    if (at === 50) logs.lookup(ask, "=<b>@here.bad.example", "192.0.2.66");
    if (at < 30)
      logs.request({ at, client: "203.0.113.77", server: "10.1.1.80" }, "shop", "/?q=<script>alert(1)</script>");
    if (at < next) continue;
    logs.hello({ ...call, server: `198.51.100.${++checkIns}` }, "api.qz-beat.example");
    next += dice.whole(30, 90);
  }
  return logs.close();
}

const reportOf = (kind) => reports.find(({ incident }) => incident.kind === kind);
const kindsIn = async (logs, settings) =>
  (await detectIncidents([logs], { memory: 32, ...settings })).reports.map(({ incident }) => incident.kind).sort();

beforeAll(async () => {
  folder = logsOf("first", { domains: ["qz-sync.example", "qz-files.example"] });
  writeFileSync(scratch("bad.txt"), "bad.example\n");
  const settings = { memory: 32, store: scratch("weir.db"), intel: [scratch("bad.txt")] };
  ({ reports } = await detectIncidents([folder], settings));
  store = await openStore(scratch("weir.db"));
}, 120_000);
afterAll(() => store.close());

test.each([
  ["dns-tunnel", undefined, 100, "query", /\.qz-(sync|files)\.example$/],
  ["phishing-visit", undefined, 1, "query", /^paypal/],
  ["phishing-visit", "weir", 1, "Dst IP", /^203\.0\.113\.9$/],
  ["listed", undefined, 1, "query", /\.bad\.example$/],
  ["beacon", "tls", 200, "server_name", /^api\.qz-beat\.example$/],
  ["web-attack", undefined, 30, "uri", /script/],
])(
  "the rows of a %s (%s) are all of it, and none of the host's other business",
  async (kind, profile, count, column, like) => {
    const output = scratch(`${kind}-${profile}.jsonl`);
    await extractIncident(reportOf(kind), { inputs: [folder], output, profile });
    const cells = jsonLines(readFileSync(output, "utf8")).map((row) => row[column]);
    expect(cells).toEqual(Array(count).fill(expect.stringMatching(like)));
  },
);

test("a false alarm about a domain, once learnt from, hides no tunnel through the same resolver", async () => {
  for (const kind of ["phishing-visit", "listed", "web-attack"])
    markIncident(store, reportOf(kind).incident.id, "false-alarm");
  const { model, marked } = await calibrateDetector([], { store: scratch("weir.db") });
  expect(marked).toMatchObject({ falseAlarms: 1, needRules: 2 });
  await saveModel(model, scratch("site.weir"));
  expect(await kindsIn(folder, { model: scratch("site.weir") })).toEqual(["beacon", "dns-tunnel", "phishing-visit"]);
});

test("the offered rule hides its domains through any resolver, and no other domain", async () => {
  addIgnoreRule(store, markIncident(store, reportOf("dns-tunnel").incident.id, "false-alarm").rule);
  const settings = { store: scratch("weir.db") };
  const same = logsOf("same", { domains: ["qz-sync.example"], resolver: "10.1.2.53" });
  expect(await kindsIn(same, settings)).not.toContain("dns-tunnel");
  expect(await kindsIn(logsOf("other", { domains: ["qz-other.example"] }), settings)).toContain("dns-tunnel");
});

test("a message names the affected host first, and gives every domain defanged", async () => {
  const server = createSocket("udp4").bind(0, "127.0.0.1");
  await once(server, "listening");
  const lines = [];
  server.on("message", (message) => lines.push(`${message}`));
  const syslog = `udp://127.0.0.1:${server.address().port}`;
  await kindsIn(folder, { syslog, intel: [scratch("bad.txt")], notifyKinds: ["listed", "dns-tunnel"] });
  await expect.poll(() => lines.length, { timeout: 30_000 }).toBe(2);
  server.close();
  const told = lines.join("\n");
  expect(told).toContain(`DNS tunnel from ${HOST} to ${RESOLVER}:53`);
  expect(told).toContain("Names: qz-sync[.]example, qz-files[.]example");
  expect(told).toContain(
    "looked up \\x3d\\x3cb\\x3e\\x40here[.]bad[.]example, which bad.txt lists as part of bad[.]example",
  );
});
