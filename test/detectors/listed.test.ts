import { appendFileSync, writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { chooseTrafficInput, Detection, detectIncidents, Intel, Network, parseAddress } from "weir-ids";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const SAMPLE = `${ROOT}/samples/office.pcap.gz`;

function saved(name, ...lines) {
  writeFileSync(scratch(name), lines.map((line) => `${line}\n`).join(""));
  return scratch(name);
}

const ends = (from, to, port, ts = 1_767_225_600) => ({
  ...{ ts, uid: "C1", "id.orig_h": from, "id.orig_p": 40_000, "id.resp_h": to, "id.resp_p": port },
});
const connection = (from, to, ts) =>
  JSON.stringify({
    ...{ ...ends(from, to, 443, ts), proto: "tcp", duration: 0.1, conn_state: "SF", history: "ShADadFf" },
    ...{ orig_bytes: 100, resp_bytes: 100, orig_pkts: 5, resp_pkts: 5, orig_ip_bytes: 360, resp_ip_bytes: 360 },
  });
const gist = ({ incident: { kind, sources, target } }) => `${kind} ${sources[0].address} ${target}`;

test("a look-up gives the narrowest listed range, as a plain search does", async () => {
  const family = fc.oneof(
    fc
      .tuple(fc.nat(3), fc.nat(255), fc.integer({ min: 14, max: 32 }))
      .map(([c, d, bits]) => `198.18.${c}.${d}/${bits}`),
    fc
      .tuple(fc.nat(9), fc.nat(9), fc.integer({ min: 30, max: 128 }))
      .map(([c, d, bits]) => `2001:db8:${c}::${d}/${bits}`),
  );
  const property = fc.asyncProperty(fc.array(family), fc.array(family, { minLength: 20 }), async (listed, asked) => {
    const intel = await Intel.read([saved("ranges", ...listed)]);
    const ranges = listed.map(Network.parse).sort((a, b) => b.prefixBits - a.prefixBits);
    for (const address of asked.map((range) => parseAddress(range.split("/")[0]))) {
      expect(intel.findAddress(address)?.entry).toBe(ranges.find((range) => range.contains(address))?.toString());
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a name matches itself and what is under it, in a list of any length", async () => {
  const names = Array.from({ length: 5000 }, (_, n) => `n${n}.example`);
  const intel = await Intel.read([saved("names", ...names)]);
  expect(names.filter((name) => intel.findName(`a.b.${name}`)?.entry !== name)).toEqual([]);
  expect(
    ["nn1.example", "n1.example.org", "example", "", "n5000.example"].filter((name) => intel.findName(name)),
  ).toEqual([]);
});

test("a listed attacker is an incident beside its attack, which stays as it was, and a list blocks nobody", async () => {
  const plain = await detectIncidents([SAMPLE]);
  const intel = [saved("bad.txt", "198.51.100.23", "203.0.113.66/31")];
  const { reports } = await detectIncidents([SAMPLE], { intel, blockUnproven: true });
  const listed = reports.filter(({ incident }) => incident.kind === "listed");
  expect(listed.map(gist)).toEqual(["listed 203.0.113.66 192.0.2.10", "listed 198.51.100.23 192.0.2.10"]);
  expect(listed[0].incident.reasons).toEqual([
    "came from 203.0.113.66, which bad.txt lists as part of 203.0.113.66/31",
  ]);
  expect(listed.flatMap(({ block }) => block)).toEqual([]);
  const attacks = reports.filter((report) => !listed.includes(report));
  expect(attacks.map(({ incident }) => incident)).toEqual(plain.reports.map(({ incident }) => incident));
});

test("a host at home that goes to a listed address or name is reported, from any log", async () => {
  const logs = [
    saved("conn.log", connection("10.0.0.1", "203.0.113.9"), connection("198.51.100.1", "203.0.113.9")),
    saved(
      "dns.log",
      JSON.stringify({ ...ends("10.0.0.2", "192.0.2.53", 53), proto: "udp", query: "A.Bad.example", qtype: 1 }),
    ),
    saved(
      "ssl.log",
      JSON.stringify({ ...ends("10.0.0.3", "192.0.2.1", 443), server_name: "bad.example", established: true }),
    ),
    saved(
      "http.log",
      JSON.stringify({
        ...ends("10.0.0.4", "192.0.2.1", 81),
        method: "GET",
        response_body_len: 0,
        host: "bad.example:81",
        uri: "/",
      }),
    ),
    saved("access.log", '203.0.113.9 - - [01/Jan/2026:00:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl"'),
  ];
  const { reports } = await detectIncidents(logs, {
    intel: [saved("c2", "203.0.113.9", "bad.example")],
    home: ["10.0.0.0/8"],
  });
  expect(reports.map((report) => `${gist(report)} ${report.incident.names ?? "-"}`).sort()).toEqual([
    "listed 10.0.0.1 203.0.113.9 -",
    "listed 10.0.0.2 192.0.2.53 a.bad.example",
    "listed 10.0.0.3 192.0.2.1 bad.example",
    "listed 10.0.0.4 192.0.2.1 bad.example",
    "listed 203.0.113.9 0.0.0.0 -",
  ]);
});

test.each([
  ["syn-flood", 5],
  ["host-sweep", 9],
])("a %s from listed addresses is a few incidents", async (kind, most) => {
  const capture = writeCapture(scratch("attack.pcap"), traffic(textbook[kind](), "192.0.2.10"));
  const everyone = Array.from({ length: 223 }, (_, n) => `${n + 1}.0.0.0/8`);
  const { reports } = await detectIncidents([capture], {
    intel: [saved("all", ...everyone, "100.128.0.0/9")],
  });
  const kinds = reports.map(({ incident }) => incident.kind);
  expect(new Set(kinds)).toEqual(new Set([kind, "listed"]));
  expect(kinds.length - 1).toBeLessThanOrEqual(most);
});

test("a reload takes the new list, and keeps the old one if the new is unusable", async () => {
  const settings = { follow: [saved("live.log")], intel: [saved("live", "203.0.113.1")], delay: "1s" };
  const [stop, targets, notices] = [new AbortController(), new Set(), []];
  const detection = new Detection(chooseTrafficInput([], settings), settings, {
    signal: stop.signal,
    onNotice: (notice) => notices.push(notice),
    onReport: ({ incident }) => targets.add(incident.target),
  });
  const running = detection.run();
  await vi.waitFor(() => expect(notices.join()).toContain("Following"), 60_000);
  saved("live", "203.0.113.2");
  await detection.reload(async () => settings);
  saved("live", "Too many requests");
  await expect(detection.reload(async () => settings)).rejects.toThrow("line 1");
  for (const to of ["203.0.113.1", "203.0.113.2"]) {
    appendFileSync(settings.follow[0], `${connection("10.0.0.1", to, Date.now() / 1000)}\n`);
  }
  await vi.waitFor(() => expect(targets.size).toBeGreaterThan(0), 60_000);
  stop.abort();
  await running;
  expect([...targets]).toEqual(["203.0.113.2"]);
});
