import fc from "fast-check";
import ipaddr from "ipaddr.js";
import { expect, test } from "vitest";
import {
  addIgnoreRule,
  exportIncidents,
  findIncidents,
  getIncident,
  lookUpAddress,
  markIncident,
  openStore,
} from "weir-ids";
import { status } from "../../support/console.ts";
import { scratchFolder } from "../../support/weir.ts";
import { block, report, source } from "../support.ts";

const scratch = scratchFolder();
let stores = 0;
async function storeOf(...reports) {
  const store = await openStore(scratch(`${stores++}.db`), { create: true });
  store.saveIncidents(reports);
  return store;
}
const idsOf = (store, search) =>
  findIncidents(store, search)
    .incidents.map(({ incident }) => incident.id)
    .sort();
const at = (id, start, end = start) => report({ id, start: Date.parse(start) * 1000, end: Date.parse(end) * 1000 });

test("a range finds exactly the incidents that overlap it, as another library reckons", async () => {
  const byte = fc.constantFrom(0, 1, 127, 128, 255);
  const range = fc.constantFrom(4, 16).chain((size) =>
    fc.tuple(fc.array(byte, { minLength: size, maxLength: size }), fc.nat(8 * size)).map(([bytes, bits]) => {
      const [address, family] = [
        ipaddr.fromByteArray(size === 4 ? bytes : [32, ...bytes.slice(1)]),
        size === 4 ? ipaddr.IPv4 : ipaddr.IPv6,
      ];
      return `${family.networkAddressFromCIDR(`${address}/${bits}`)}/${bits}`;
    }),
  );
  const overlap = (...texts) => {
    const [[a, aBits], [b, bBits]] = texts.map(ipaddr.parseCIDR);
    return a.kind() === b.kind() && a.match(b, Math.min(aBits, bBits));
  };
  const pairs = fc.sample(fc.tuple(range, range), { seed: 1, numRuns: 200 });
  const store = await storeOf(
    ...pairs.map(([from, target], n) => report({ id: `${n}`, sources: [source(from)], target })),
  );
  const expected = (holds) => pairs.flatMap((pair, n) => (holds(pair) ? `${n}` : [])).sort();
  for (const wanted of fc.sample(range, { seed: 2, numRuns: 40 })) {
    expect(idsOf(store, { source: wanted })).toEqual(expected(([from]) => overlap(from, wanted)));
    expect(idsOf(store, { target: wanted })).toEqual(expected(([, target]) => overlap(target, wanted)));
    expect(idsOf(store, { address: wanted })).toEqual(expected((pair) => pair.some((side) => overlap(side, wanted))));
  }
});

test("a source is found though only an earlier record named it, and so is a target that one source moved on to", async () => {
  const moved = source("203.0.113.9", { attacked: [{ target: "192.0.2.77", protocol: 6 }] });
  const store = await storeOf(report({ sources: [source("203.0.113.5"), moved] }), report({ state: "closed" }));
  expect([idsOf(store, { source: "203.0.113.9" }), idsOf(store, { target: "192.0.2.77" })]).toEqual([["a1"], ["a1"]]);
  expect(idsOf(store, { source: "203.0.113.90" })).toEqual([]);
});

test.each([
  ["example.org", ["tunnel", "visit"]],
  ["Login.Example.ORG.", ["tunnel", "visit"]],
  ["hxxps://x7.example[.]org/a?b", ["tunnel"]],
  ["ample.org", []],
  ["ample", ["other", "tunnel", "visit"]],
  ["bücher.test", ["other"]],
  ["%", []],
])("the name %s finds %j", async (name, ids) => {
  const store = await storeOf(
    report({ id: "tunnel", names: ["example.org"] }),
    report({ id: "visit", names: ["LOGIN.example.org"] }),
    report({ id: "other", names: ["notexample.org", "xn--bcher-kva.test"] }),
    report({ id: "nameless" }),
  );
  expect(idsOf(store, { name })).toEqual(ids);
});

test("times are days, minutes or durations, and any part of an incident counts", async () => {
  const recent = new Date(Date.now() - 60_000).toISOString();
  const store = await storeOf(
    at("long", "2026-01-01T23:00Z", "2026-01-03T01:00Z"),
    at("short", "2026-01-02T14:05:30Z"),
    at("recent", recent),
  );
  expect(idsOf(store, { since: "2026-01-02", until: "2026-01-02" })).toEqual(["long", "short"]);
  expect(idsOf(store, { since: "2026-01-02T15:06+01:00", until: "2026-01-04" })).toEqual(["long"]);
  expect(idsOf(store, { until: "2026-01-02 14:05" })).toEqual(["long", "short"]);
  expect([idsOf(store, { since: "2m" }), idsOf(store, { since: "30s" })]).toEqual([["recent"], []]);
  expect(findIncidents(store, { limit: 1 })).toMatchObject({ count: 3, incidents: [{ incident: { id: "recent" } }] });
});

test("an incident is open only while its own detector runs, however long it has been quiet", async () => {
  const store = await storeOf(report({ id: "done", state: "closed", kind: "DoS Hulk" }));
  store.saveIncidents([report({ id: "ours" })], "second");
  store.saveIncidents([report({ id: "orphan", end: Date.now() * 1000 })], "first");
  store.saveStatus(status({ run: "second" }));
  expect(["open", "unfinished", "closed"].map((state) => idsOf(store, { state }))).toEqual([
    ["ours"],
    ["orphan"],
    ["done"],
  ]);
  expect(idsOf(store, { kind: "dos hulk, port-scan" })).toEqual(["done"]);
  expect(idsOf(store, { kind: "HTTP flood", state: ["open", "closed"] })).toEqual(["ours"]);
});

test.each([
  [{ source: "203.0.113" }, /^source: "203.0.113" is not an address/],
  [{ target: "" }, /^target: the value is empty/],
  [{ kind: "portscan" }, /^kind: .*choose from .*port-scan/],
  [{ state: "new" }, /^state: .*open, closed, unfinished/],
  [{ since: "01/02/2026" }, /^since: .*put the year first/],
  [{ until: "2026-02-30" }, /^until: .*not a time/],
  [{ since: "1h", until: "2h" }, /swap them/],
])("%j is refused, and not taken as no match", async (search, fault) => {
  const store = await storeOf(report());
  expect(() => findIncidents(store, search)).toThrow(fault);
});

test("an id may be cut short while it stays unique", async () => {
  const store = await storeOf(report({ id: "abcd12" }), report({ id: "abcd34" }));
  expect(getIncident(store, "ABCD3").incident.id).toBe("abcd34");
  expect(() => getIncident(store, "abcd")).toThrow(/several/);
  expect(() => getIncident(store, "")).toThrow(/holds no incident/);
});

test("an address has what it did and suffered, the blocks that cover it, and its rules", async () => {
  const store = await storeOf(
    report({ id: "did" }),
    report({ id: "suffered", target: "203.0.113.0/28", sources: [source("198.51.100.1")] }),
  );
  store.saveBlocks([block("203.0.113.0/24"), block("203.0.113.50"), block("203.0.113.5", { created: 1, expires: 2 })]);
  for (const source of ["203.0.113.4/31", "203.0.113.6"]) addIgnoreRule(store, { source });
  expect(lookUpAddress(store, "203.0.113.5")).toMatchObject({
    asSource: { incidents: [{ incident: { id: "did" } }] },
    asTarget: { incidents: [{ incident: { id: "suffered" } }] },
    blocks: [{ address: "203.0.113.0/24" }, { address: "203.0.113.5" }],
    rules: [{ source: ["203.0.113.4/31"] }],
  });
  expect(
    lookUpAddress(store, "203.0.113.32/27")
      .blocks.map(({ address }) => address)
      .sort(),
  ).toEqual(["203.0.113.0/24", "203.0.113.50"]);
});

test("exports carry the mark, and text from traffic is no formula", async () => {
  const evidence = { profile: "scans", features: { ports: 400 } };
  const store = await storeOf(report({ names: ["=cmd|x.example"], reasons: ['a "b", c'], evidence }));
  markIncident(store, "a1", "false-alarm");
  const [csv, eve, features] = ["csv", "eve", "features"].map((format) => [...exportIncidents(store, {}, format)]);
  expect(csv[1]).toMatch(
    /^a1,2026-01-02T03:04:05.123456Z,.*,false-alarm,http-flood,.*,'=cmd\|x.example,.*"a ""b"", c"/,
  );
  expect(JSON.parse(eve[0]).alert.metadata.mark).toEqual(["false-alarm"]);
  expect(features).toEqual(["id,profile,ports,label\n", "a1,scans,400,benign\n"]);
});

test("retention takes an incident out of every search, unless it is marked", async () => {
  const store = await storeOf(report({ id: "kept" }), report({ id: "gone" }));
  markIncident(store, "kept", "attack");
  store.saveIncidents([report({ id: "kept", state: "closed" })]);
  store.prune(-1);
  // The new one takes the place in the index that the old one had.
  store.saveIncidents([report({ id: "new", sources: [source("198.51.100.1")] })]);
  expect(findIncidents(store, { source: "203.0.113.5" })).toMatchObject({ count: 1, incidents: [{ mark: "attack" }] });
});
