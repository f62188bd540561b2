import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  createDetector,
  detectIncidents,
  detectorSettings,
  loadBundledDetector,
  Network,
  saveModel,
  withDetectorSettings,
} from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { Connection } from "../../generator/connection.ts";
import { transfer } from "../../generator/ordinary/bulk.ts";
import { nameServer } from "../../generator/ordinary/datagrams.ts";
import { browsing, flashCrowd, webServer } from "../../generator/ordinary/web.ts";
import { hostOf } from "../../generator/scenario.ts";
import { forEachPacket, incidentsIn } from "../../recipes/detector/incidents.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, ROOT, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const SERVER = "192.0.2.10";
const ATTACKER = "203.0.113.66";
const incidents = (...parts) => incidentsIn(toCapture(parts.flat()));
const serving = (scene, host) => {
  webServer(scene, host, 3);
  nameServer(scene, host, 10);
};

/** One client's ordinary use of the web server: varied requests at a human pace. */
const client = (address, rate) => (scene, host) => {
  for (const time of scene.arrivals(rate)) {
    const connection = new Connection(scene, hostOf(address), { host, port: 80 }, time, { roundTrip: 0.01 });
    connection.fetch(scene.around(400, 0.4), scene.around(3000, 1)).close();
  }
};

describe.each([SERVER, "2001:db8:5::10"])("against %s", (victim) => {
  test.each(Object.keys(textbook))("%s over the victim's ordinary traffic is one incident", async (kind) => {
    const found = await incidents(
      traffic(serving, victim, { seconds: 30, seed: 1 }),
      traffic(textbook[kind](), victim, { delay: 10 }),
    );
    expect(found.map((incident) => incident.kind)).toEqual([kind]);
    expect(Network.parse(found[0].target).overlaps(Network.parse(victim))).toBe(true);
    expect(found[0].reasons.length).toBeGreaterThan(1);
  });
});

test.each([
  ["a flash crowd", flashCrowd],
  ["a fast download", (scene, host) => transfer(scene, host, 1e9)],
  ["a busy DNS server", (scene, host) => nameServer(scene, host, 20_000)],
  ["an office browsing from one address", (scene, host) => browsing(scene, host, 50)],
])("%s raises nothing", async (_, behaviour) => {
  for (let seed = 7_000_000; seed < 7_000_005; seed++)
    expect(await incidents(traffic(behaviour, SERVER, { seed }))).toEqual([]);
});

test.each([
  [123, "ntp"],
  [11_211, "memcached"],
  [1900, "ssdp"],
])("reflection from port %i is named %s", async (port, service) => {
  expect(await incidents(traffic(textbook.reflection(port), SERVER, { seconds: 2 }))).toMatchObject([
    { kind: "reflection", service, sourcePort: port },
  ]);
});

test("a long flood opens within a second, updates at a bounded rate, closes once and counts each packet once", async () => {
  const flood = traffic(textbook["syn-flood"](200), SERVER, { seconds: 150 });
  const reports = [];
  let now = 0;
  const detector = await createDetector({ onIncident: (incident) => reports.push({ ...incident, now }) });
  forEachPacket(toCapture(flood), (packet) => {
    now = packet.time;
    detector.addPacket(packet);
  });
  detector.advanceTo(now + 30e6);
  expect(reports.at(-1).state).toBe("update");
  detector.advanceTo(now + 200e6);
  expect(reports.map(({ state }) => state[0]).join("")).toMatch(/^ou{20,32}c$/);
  expect(new Set(reports.map(({ id }) => id)).size).toBe(1);
  expect(reports[0].now - reports[0].start).toBeLessThan(1e6);
  expect(reports.at(-1)).toMatchObject({ packets: flood.length, targetPort: 80 });
});

test("floods of several kinds against one target are one incident", async () => {
  const kinds = ["syn-flood", "udp-flood", "icmp-flood"];
  expect(await incidents(...kinds.map((kind) => traffic(textbook[kind](), SERVER, { seconds: 3 })))).toHaveLength(1);
});

test.each([
  ["later", ATTACKER, SERVER, 50],
  ["from another source", "203.0.113.67", SERVER, 3],
  ["of another host", ATTACKER, "192.0.2.11", 3],
])("one scan, then another %s, are two incidents", async (_, source, target, delay) => {
  const first = traffic(textbook["port-scan"](ATTACKER), SERVER, { seconds: 3 });
  const found = await incidents(first, traffic(textbook["port-scan"](source), target, { seconds: 3, delay, seed: 2 }));
  expect(found.map((incident) => [incident.kind, incident.sources[0].address, incident.target]).sort()).toEqual([
    ["port-scan", ATTACKER, SERVER],
    ["port-scan", source, target],
  ]);
});

test("an HTTP flood's source is proved and takes part; a bystander does not", async () => {
  const bystander = traffic(client("198.51.100.8", 5), SERVER, { seed: 3 });
  const [{ sources, sourceCount }] = await incidents(traffic(textbook["http-flood"](ATTACKER), SERVER), bystander);
  expect(sourceCount).toBe(1);
  expect(sources.filter(({ takesPart }) => takesPart)).toMatchObject([{ address: ATTACKER, provedHandshake: true }]);
});

test("a handshake that guesses the server's sequence number wrongly proves nothing", async () => {
  const blind = traffic(textbook["http-flood"](ATTACKER), SERVER).map((packet) =>
    packet.to.port === 80 ? { ...packet, acknowledgement: 12_345 } : packet,
  );
  expect((await incidents(blind))[0].sources).toMatchObject([{ address: ATTACKER, provedHandshake: false }]);
});

test("a flood that forges a real client's address does not borrow its handshakes", async () => {
  const framing = traffic(textbook["syn-flood"](), SERVER).map((packet) => ({
    ...packet,
    from: { ...packet.from, host: hostOf(ATTACKER) },
  }));
  const [{ sources }] = await incidents(framing, traffic(client(ATTACKER, 5), SERVER, { seed: 3 }));
  expect(sources).toMatchObject([{ address: ATTACKER, provedHandshake: false }]);
});

test("a source that carried the service's ordinary traffic shows it", async () => {
  const before = traffic(client(ATTACKER, 10), SERVER, { seconds: 200, seed: 3 });
  const [{ sources }] = await incidents(
    before,
    traffic(textbook["http-flood"](ATTACKER), SERVER, { delay: 200, seconds: 3 }),
  );
  expect(sources[0].ordinaryShare).toBeGreaterThan(0.95);
});

test("the later sample gives each attack on a web server and each sign of an infected host", () => {
  const { stdout } = weir(["detect", "--json", join(ROOT, "samples/office-later.pcap.gz")]);
  const closed = jsonLines(stdout).filter(({ alert }) => alert.metadata.state[0] === "closed");
  expect(
    closed
      .flatMap(({ alert }) => alert.metadata.kind)
      .sort()
      .join(" "),
  ).toBe("beacon dns-tunnel generated-domains web-attack web-scan");
});

test("the sample gives its three attacks, the same in every run", () => {
  const [first, second] = [1, 2].map(() => weir(["detect", "--json", join(ROOT, "samples/office.pcap.gz")]).stdout);
  const closed = jsonLines(first).filter(({ alert }) => alert.metadata.state[0] === "closed");
  expect(closed.map(({ alert, dest_ip }) => `${alert.metadata.kind} ${dest_ip}`).sort()).toEqual(
    ["password-guessing", "port-scan", "reflection"].map((kind) => `${kind} ${SERVER}`),
  );
  expect(second).toBe(first);
});

test("calibration quiets a site's own scanner and still finds another on the same target", () => {
  const scanner = (seed) => traffic(textbook["port-scan"]("192.0.2.200", 20), SERVER, { seconds: 50, seed });
  const run = weir(["calibrate", writeCapture(scratch("site.pcap"), scanner(1)), "-o", scratch("site.weir"), "--json"]);
  expect(JSON.parse(run.stdout).changes).toMatchObject([{ kind: "port-scan", allowed: [{ host: SERVER }] }]);

  const stranger = traffic(textbook["port-scan"](ATTACKER, 20), SERVER, { seconds: 50 });
  const nextDay = writeCapture(scratch("next.pcap"), scanner(2), stranger);
  const sources = (...flags) =>
    new Set(jsonLines(weir(["detect", "--json", nextDay, ...flags]).stdout).map((record) => record.src_ip));
  expect(sources()).toEqual(new Set(["192.0.2.200", ATTACKER]));
  expect(sources("--model", scratch("site.weir"))).toEqual(new Set([ATTACKER]));
});

test("what the first release's calibration allowed at a host stays quiet there, and nowhere else", async () => {
  const bundled = await loadBundledDetector();
  const allowances = [{ kind: "port-scan", host: SERVER, packets: [100, 1000, 10_000] }];
  const model = scratch("first-release.weir");
  await saveModel(withDetectorSettings(bundled, { ...detectorSettings(bundled), allowances }), model);
  const scans = [SERVER, "192.0.2.99"].map((host, at) =>
    traffic(textbook["port-scan"](`203.0.113.${at + 1}`, 20), host, { seconds: 50 }),
  );
  const { reports } = await detectIncidents([writeCapture(scratch("two-scans.pcap"), ...scans)], { model });
  expect(reports.map(({ incident }) => incident.target)).toEqual(["192.0.2.99"]);
});
