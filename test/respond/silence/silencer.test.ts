import { afterEach, expect, test, vi } from "vitest";
import { addIgnoreRule, ignoreRules, markIncident, openStore, removeIgnoreRules } from "weir-ids";
import { restoreFinding } from "../../../src/incidents/finding.ts";
import { OpenIncident } from "../../../src/incidents/open-incident.ts";
import { IncidentResponse } from "../../../src/respond/incident-response.ts";
import { scratchFolder } from "../../support/weir.ts";
import { incident, report, source } from "../support.ts";

const scratch = scratchFolder();
const [OURS, OTHER] = ["203.0.113.5", "198.51.100.7"];
let stores = 0;
afterEach(() => vi.useRealTimers());

/** A blocking response whose firewall is an object. `take` gives the state and sources of what it reported. */
async function start() {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  const [path, reports] = [scratch(`${stores++}.db`), []];
  const firewall = { blocked: [], verify: async () => true };
  firewall.apply = async ({ blocked }) => {
    firewall.blocked = [...blocked.values()].map(({ block }) => block.address);
  };
  const options = {
    input: { name: "eth0", live: true },
    sharedFirewall: firewall,
    onReport: (one) => reports.push(one),
  };
  const response = await IncidentResponse.open({ store: path, block: true }, options);
  const take = async (fields) => {
    vi.advanceTimersByTime(1000);
    response.take(incident({ end: Date.now() * 1000, ...fields }));
    await response.settled();
    return reports
      .splice(0)
      .map(({ incident }) => `${incident.state} ${incident.sources.map(({ address }) => address)}`);
  };
  return { store: await openStore(path), response, firewall, take };
}

test("an ignored source is neither reported nor blocked, but one that joins it is, and the rule counts one incident", async () => {
  const { store, response, firewall, take } = await start();
  addIgnoreRule(store, { source: "203.0.113.0/24", kind: "http-flood" });
  expect(await take({})).toEqual([]);
  expect(await take({ state: "update", sources: [source(OURS), source(OTHER)] })).toEqual([`open ${OTHER}`]);
  expect(firewall.blocked).toEqual([OTHER]);
  expect(await take({ id: "b", kind: "port-scan" })).toEqual([`open ${OURS}`]);
  await response.close();
  expect(ignoreRules(store)).toMatchObject([{ hidden: 1 }]);
});

test("a rule that comes and expires in the middle of an incident closes it and opens it again", async () => {
  const { store, response, take } = await start();
  expect(await take({})).toEqual([`open ${OURS}`]);
  addIgnoreRule(store, { target: "192.0.2.10", for: "1m" });
  const expiry = store.blocks()[0].expires;
  expect([await take({ state: "update" }), await take({ state: "update" })]).toEqual([[`closed ${OURS}`], []]);
  expect(store.blocks()[0].expires).toBe(expiry);
  vi.advanceTimersByTime(60_000);
  expect(await take({ state: "closed" })).toEqual([`open ${OURS}`, `closed ${OURS}`]);
  expect([ignoreRules(store).length, ignoreRules(store, { all: true }).length]).toEqual([0, 1]);
  await response.close();
});

const forged = source(OTHER, { takesPart: false, share: 0.001 });
test.each([
  ["a sweep of many hosts, by a rule for one", { target: "192.0.2.10" }, { target: "192.0.2.0/24" }, false],
  ["a flood from its source", { source: OURS }, { kind: "udp-flood", sources: [source(OURS), forged] }, true],
  [
    "a forged flood that its source is a small part of",
    { source: OURS },
    { kind: "udp-flood", sources: [source(OURS, { share: 0.1 }), forged] },
    false,
  ],
  ["an attack that its source stands by", { source: OTHER }, { sources: [source(OURS), forged] }, false],
  ["names under its domain", { name: "Example.org" }, { names: ["a.example.org"] }, true],
  ["other names too", { name: "example.org" }, { names: ["a.example.org", "notexample.org"] }, false],
  ["no name", { name: "example.org" }, {}, false],
])("whether a rule hides %s", async (_, rule, fields, hidden) => {
  const { store, response, take } = await start();
  addIgnoreRule(store, rule);
  expect((await take(fields)).length).toBe(hidden ? 0 : 1);
  await response.close();
});

const numbered = (count, domain) => Array.from({ length: count }, (_, at) => `n${at}${domain}`);

test.each([
  ["a domain with many names", ["cdn.example"], numbered(30, ".cdn.example"), "malware.example"],
  ["a subdomain with many names", ["ads.cdn.example"], numbered(30, ".ads.cdn.example"), "malware.cdn.example"],
  ["a domain under a public suffix", ["cdn.co.example"], numbered(30, ".cdn.co.example"), "malware.co.example"],
  ["many domains", numbered(20, ".example"), numbered(19, ".example"), "malware.example"],
])("a rule for %s does not hide another domain that follows", async (_, ignored, seen, other) => {
  const { store, response, take } = await start();
  addIgnoreRule(store, { name: ignored });
  const finding = (name) =>
    restoreFinding({
      ...incident({ kind: "listed" }),
      series: 0,
      sources: [source(OURS, { weight: 1 })],
      names: [name],
    });
  const open = new OpenIncident(finding("cdn.example"));
  const takeNames = (state, names) => {
    for (const name of names) open.add(finding(name), 10);
    return take({ state, names: open.report(state).names });
  };
  expect(await takeNames("open", seen)).toEqual([]);
  expect(await takeNames("update", [...ignored, other, ...seen])).toEqual([`open ${OURS}`]);
  await response.close();
});

test("a false alarm's blocks are lifted, and no source that joins it is blocked", async () => {
  const { store, response, firewall, take } = await start();
  await take({});
  await take({ id: "real", target: "192.0.2.11", sources: [source("198.51.100.99")] });
  expect(markIncident(store, "a1", "false-alarm").lifted).toMatchObject([{ address: OURS }]);
  await take({ state: "update", sources: [source(OURS), source(OTHER)] });
  expect(firewall.blocked).toEqual(["198.51.100.99"]);
  await response.close();
});

test("the offered rule has every kind and source that the incident had, or the range of a crowd", async () => {
  const store = await openStore(scratch("offer.db"), { create: true });
  const crowd = (id, address) => report({ id, sources: Array.from({ length: 30 }, (_, n) => source(address(n))) });
  store.saveIncidents([
    report({ kind: "slow-http", sources: [source(OTHER), source("192.0.2.99", { takesPart: false })] }),
    report({ names: ["Example.org"] }),
    crowd("near", (n) => `203.0.113.${n}`),
    crowd("far", (n) => `${n + 11}.0.0.1`),
  ]);
  const [own, near, far] = ["a1", "near", "far"].map((id) => markIncident(store, id, "false-alarm").rule);
  expect(own).toEqual({
    source: [OTHER, OURS],
    target: ["192.0.2.10"],
    kind: ["http-flood", "slow-http"],
    name: ["example.org"],
  });
  expect([near.source, far.source]).toEqual([["203.0.113.0/27"], undefined]);
});

test("adding a rule again renews it, and a removal takes all or none", async () => {
  const store = await openStore(scratch("rules.db"), { create: true });
  addIgnoreRule(store, { source: [OURS, OTHER], for: "1h", reason: "audit" });
  const again = addIgnoreRule(store, { source: `${OTHER}, ${OURS}/32` });
  expect([again.id, again.reason, again.expires]).toEqual([1, "audit", undefined]);
  expect(() => removeIgnoreRules(store, [1, 2])).toThrow(/no rule "2"/);
  expect(removeIgnoreRules(store, [1])).toEqual([again]);
  expect(addIgnoreRule(store, { kind: "port-scan" }).id).toBe(2);
});
