import { expect, test } from "vitest";
import { ARGUS, ARGUS_HEADER, ARGUS_ROW, LOGS, ROW, zeek } from "../fuzz/seeds/logs.ts";
import { readLog } from "../support/records.ts";

test.each(Object.entries(LOGS))("%s gives the same record, however it is cut into chunks", (_, text) => {
  for (const chunkBytes of [1, 7, 4096]) {
    expect(readLog(text, chunkBytes)).toMatchObject({
      notices: [],
      records: [
        {
          ...{ from: "192.0.2.1 40000", to: "2001:db8::1 80", protocol: 6, times: [1.25, 3.75] },
          ...{ sent: [5, 500, 0x1b], returned: [4, 900, 0x1b] },
        },
      ],
    });
  }
});

test("an answer that nobody asked for comes from its sender, whatever Zeek calls it", () => {
  const { records } = readLog(zeek("1767225600 192.0.2.1 40000 192.0.2.53 53 udp - SHR ^d 0 0 1 1400"));
  expect(records).toMatchObject([{ from: "192.0.2.53 53", sent: [1, 1400, 0], returned: [0, 0, 0] }]);
});

test("ICMP types come out of the port columns, and Argus's plain states leave the flags unknown", () => {
  const ping = readLog(zeek("1767225600 2001:db8::1 128 2001:db8::2 129 icmp - OTH - 1 64 0 0")).records;
  expect(ping).toMatchObject([{ from: "2001:db8::1 0", protocol: 58, icmpType: 128 }]);
  const rows = ["0,0,icmp,192.0.2.1,0x0103,->,192.0.2.2,0x69c3,URH,1,70,70,1", ARGUS_ROW.replace("FSPA_FSPA", "CON")];
  expect(readLog([ARGUS_HEADER, ...rows].join("\n")).records).toMatchObject([{ icmpType: 3 }, { sent: [5, 500, -1] }]);
});

test("bad lines are counted and placed, and a log of mostly bad lines is refused with the remedy", () => {
  const bad = [ROW.replace("40000", "70000"), ROW.replace(" 5 ", " many ")];
  const { records, notices } = readLog(zeek(ROW, ...bad, ROW));
  expect([records.length, notices]).toEqual([2, [expect.stringContaining("2 lines could not be read, first line 3")]]);
  expect(() => readLog(ARGUS.replace("2026/01/01", "01/02/26"))).toThrow(
    /line 2; times must start with the year.*ra -n -u/,
  );
  const namedPort = `${ARGUS}\n${ARGUS_ROW.replace(",80,", ",http,")}`;
  expect(readLog(namedPort).notices).toEqual([expect.stringMatching(/first line 3.*ra -n -u/)]);
  expect(() => readLog(ARGUS.replace("TotPkts", "Rank"))).toThrow(/line 1: the log has no TotPkts/);
});

test("a broken JSON line is named as that, and line numbers hold when CRLF is cut between chunks", () => {
  const text = [LOGS["Zeek JSON"], LOGS["Zeek JSON"], "{cut"].join("\r\n");
  expect(readLog(text, 1).notices).toEqual([expect.stringMatching(/first line 3; each line must be one whole JSON/)]);
});

test("EVE's numbers may be text, and a damaged protocol is told of", () => {
  const eve = Object.values(LOGS).find((log) => log.includes("event_type"));
  expect(readLog(eve.replace(/":(\d+)([,}])/g, '":"$1"$2'))).toEqual(readLog(eve));
  expect(readLog(`${eve}\n${eve.replaceAll('"TCP"', '"TCP."')}`).notices).toEqual([expect.stringContaining("1 line")]);
});
