import { expect, test } from "vitest";
import { ATTACK_KINDS, suggestFilter, toEveRecord } from "weir-ids";
import { IncidentTable } from "../../src/cli/views/incidents.ts";
import { formatDetectionSummary } from "../../src/cli/views/run-summary.ts";
import { formatIncidentList } from "../../src/cli/views/stored-incidents.ts";
import { incident, report, source } from "../respond/support.ts";

function tableOf(reports, { columns = 80, happening = false } = {}) {
  const printed = [];
  const table = new IncidentTable((text) => printed.push(text), columns);
  for (const each of reports) table.add(each, happening);
  table.flush();
  return printed.join("\n");
}

test("an EVE record has the fields and forms that Suricata's schema gives", () => {
  const record = toEveRecord(report({}, { block: ["203.0.113.5"], enforced: true }));
  expect(record).toEqual({
    ...{ timestamp: "2026-01-02T03:04:07.123456+0000", event_type: "alert", flow_id: expect.any(Number) },
    ...{ src_ip: "203.0.113.5", src_port: 0, dest_ip: "192.0.2.10", dest_port: 80, proto: "TCP", app_proto: "http" },
    alert: {
      ...{ action: "blocked", gid: 1, rev: 1, signature_id: 1_900_006, signature: "WEIR HTTP flood" },
      ...{ category: "Attempted Denial of Service", severity: 2 },
      metadata: expect.objectContaining({
        ...{ incident_id: ["a1"], state: ["open"], kind: ["http-flood"], score: ["0.988"], model: ["test"] },
        ...{ reasons: ["6,000 requests a second"], sources: ["203.0.113.5"], block: ["203.0.113.5"], filter: [] },
      }),
    },
    flow: { pkts_toserver: 24_000, bytes_toserver: 2_400_000, start: "2026-01-02T03:04:05.123456+0000" },
  });
  expect(record.flow_id).toBeLessThan(2 ** 51);
  expect(toEveRecord(report({ state: "closed" })).flow_id).toBe(record.flow_id);
});

test("each kind has its own signature, a user's classes included", () => {
  const ids = [...ATTACK_KINDS, "DoS Hulk", "constructor"].map(
    (kind) => toEveRecord(report({ kind })).alert.signature_id,
  );
  expect(ids.toSorted().slice(0, 11)).toEqual(Array.from({ length: 11 }, (_, index) => 1_900_001 + index));
  expect(new Set(ids.filter(Number.isInteger)).size).toBe(ATTACK_KINDS.length + 2);
});

test("ranges become addresses, and odd times still make a timestamp", () => {
  const fields = { target: "10.0.0.0/24", sources: [source("2001:db8::/64")], protocol: 58, service: undefined };
  expect(toEveRecord(report(fields))).toMatchObject({
    ...{ dest_ip: "10.0.0.0", src_ip: "2001:db8::", proto: "IPv6-ICMP", app_proto: "failed" },
    alert: { metadata: { target: ["10.0.0.0/24"] } },
  });
  for (const end of [0, 7, 1_999_999, -5, 2 ** 63]) {
    expect(toEveRecord(report({ end })).timestamp).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}\+0000$/);
  }
  expect(toEveRecord(report({ end: 1_767_323_045_999_999 })).timestamp).toBe("2026-01-02T03:04:05.999999+0000");
});

test("a recording's table shows each incident once, in order of start", () => {
  const earlier = { id: "b", state: "closed", kind: "password-guessing", service: "ssh", targetPort: 22 };
  const { start, end } = incident();
  const reports = [report(), report({ state: "closed" }, { block: ["203.0.113.5"] })];
  expect(tableOf([...reports, report({ ...earlier, start: start - 60e6, end: end - 60e6, reasons: [] })])).toBe(
    `WHEN (UTC)           KIND               TARGET             SOURCES  PKT/S  SCORE
2026-01-02 03:03:05  SSH guessing       192.0.2.10:22            1    12k   0.99
  From         203.0.113.5
  Size         24,000 TCP packets, 2.4 MB, 40 conversations in 2 s

2026-01-02 03:04:05  HTTP flood         192.0.2.10:80            1    12k   0.99
  From         203.0.113.5
  Size         24,000 TCP packets, 2.4 MB, 40 conversations in 2 s
  Why          6,000 requests a second
  Would block  203.0.113.5`,
  );
});

test("a live table shows the start, new blocks and the end, and no other update", () => {
  const blocked = { block: ["203.0.113.5"], enforced: true };
  const update = report({ state: "update" }, blocked);
  const text = tableOf([report(), update, update, report({ state: "closed" }, blocked)], { happening: true });
  expect(text.match(/(?<=Status +)\S.*/g)).toEqual(["started", "going on", "ended"]);
});

test("a large incident fits 80 columns, and a model's text cannot drive the terminal", () => {
  const sources = Array.from({ length: 9 }, (_, n) => source(`203.0.113.${100 + n}`, { share: 0.001 }));
  const fields = { state: "closed", kind: "syn-flood", sources, sourceCount: 1_999_999, packetsPerSecond: 999_999 };
  const reasons = ["nearly every connection was left half open ".repeat(4), "\x1b[2Jwiped"];
  const text = tableOf([report({ ...fields, reasons })]);
  expect(Math.max(...text.split("\n").map((line) => line.length))).toBe(80);
  expect(text).toContain("1,999,999     1M");
  expect(text).not.toContain("\x1b");
});

test("a filter stays on one line, so that it can be copied", () => {
  const filter = suggestFilter(incident({ kind: "syn-flood" }));
  expect(tableOf([report({ state: "closed" }, { filter })])).toContain(`nft filter   ${filter.nftables}\n`);
});

test("spared sources are named with their reason, however many there are", () => {
  const spared = [1, 2, 3, 4].map((n) => ({ address: `192.0.2.${n}`, reason: "a configured proxy" }));
  expect(tableOf([report({ state: "closed" }, { spared })], { columns: 120 })).toContain(
    "192.0.2.1, 192.0.2.2, 192.0.2.3 and others: a configured proxy",
  );
});

test("the summary names every loss", () => {
  expect(
    formatDetectionSummary({ incidents: 1, packets: 5000, conversations: 2, kernelDrops: 1200, eveLosses: 0 }),
  ).toBe(
    "1 incident in 5,000 packets and 2 conversations.\n1,200 packets dropped by the kernel.\nWhat was lost could hide an attack.",
  );
});

test("a run that forgot history does not say that there were no incidents", () => {
  const summary = formatDetectionSummary({ incidents: 0, packets: 5000, conversations: 2, evictedHistory: 7 });
  expect(summary).toContain("could hide an attack");
  expect(summary).not.toContain("No incidents");
});

test("the table forgets the oldest of the incidents whose end it never hears", () => {
  const opened = Array.from({ length: 2001 }, (_, at) => report({ id: `${at}` }));
  const closed = ["0", "2000"].map((id) => report({ id, state: "closed" }));
  expect(tableOf([...opened, ...closed], { happening: true }).match(/Status +ended/g)).toHaveLength(1);
});

test("names from traffic are neither links nor templates", () => {
  const names = ["a\\x20b.example.org", "$".concat("{env}.example.org")];
  const found = { ...report({ state: "closed", names }), state: "closed" };
  expect(tableOf([found])).toContain("a\\x20b[.]example[.]org, $[{]env}[.]example[.]org");
  expect(formatIncidentList([found])).toContain("a\\x20b[.]example[.]org +1");
});
