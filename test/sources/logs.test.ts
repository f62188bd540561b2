import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/core/errors.ts";
import { readLog } from "./support.ts";

const FIELDS =
  "ts id.orig_h id.orig_p id.resp_h id.resp_p proto duration conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes";
const zeek = (...rows) => [`#fields ${FIELDS}`, ...rows].join("\n").replaceAll(" ", "\t");
const ROW = "1767225601.250000 192.0.2.1 40000 2001:db8::1 80 tcp 2.5 SF ShADadfF 5 500 4 900";
const ZEEK_JSON = {
  ...{ ts: 1767225601.25, "id.orig_h": "192.0.2.1", "id.orig_p": 40000, "id.resp_h": "2001:db8::1", "id.resp_p": 80 },
  ...{ proto: "tcp", duration: 2.5, conn_state: "SF", history: "ShADadfF" },
  ...{ orig_pkts: 5, orig_ip_bytes: 500, resp_pkts: 4, resp_ip_bytes: 900 },
};
const EVE = {
  ...{ event_type: "flow", src_ip: "192.0.2.1", src_port: 40000, dest_ip: "2001:db8::1", dest_port: 80, proto: "TCP" },
  flow: {
    ...{ pkts_toserver: 5, pkts_toclient: 4, bytes_toserver: 570, bytes_toclient: 956 },
    ...{ start: "2026-01-01T02:00:01.250000+0200", end: "2026-01-01T02:00:03.750000+0200" },
  },
  tcp: { tcp_flags_ts: "1b", tcp_flags_tc: "1b" },
};
const ARGUS_HEADER = "StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,TotPkts,TotBytes,SrcBytes,SrcPkts";
const ARGUS_ROW = "2026/01/01 00:00:01.250000,2.500000,tcp,192.0.2.1,40000,   ->,2001:db8::1,80,FSPA_FSPA,9,1526,570,5";
const ARGUS = `${ARGUS_HEADER}\n${ARGUS_ROW}`;

const LOGS = {
  "Zeek TSV": zeek(ROW),
  "Zeek TSV with a byte-order mark and CRLF": `\uFEFF${zeek(ROW).replace("\n", "\r\n")}\r\n#close\r\n`,
  "Zeek JSON": JSON.stringify(ZEEK_JSON),
  "Zeek JSON with ISO times": JSON.stringify({ ...ZEEK_JSON, ts: "2026-01-01T00:00:01.250000Z" }),
  "Zeek JSON with milliseconds and underscores": JSON.stringify({ ...ZEEK_JSON, ts: 1767225601250 }).replaceAll(
    "id.",
    "id_",
  ),
  "EVE among other events": `{"event_type":"dns","proto":"UDP"}\n${JSON.stringify(EVE)}`,
  Argus: ARGUS,
  "Argus with bare carriage returns": ARGUS.replace("\n", "\r"),
  "Argus with tabs, a title and a repeated header": `Flows of 2026\n${ARGUS}\n${ARGUS_HEADER}`.replaceAll(",", "\t"),
  "Argus with quotes and Unix times": ARGUS.replace(/2026.{22}/, "1767225601.25").replace(/[^,\n]+/g, '"$&"'),
};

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

test("a mutated log is read or refused, and gives only sound records", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...'\t\n,{}"#-.:9e_ ', "", "null", "1e99", "__proto__")));
  const property = fc.property(fc.constantFrom(...Object.values(LOGS)), edits, (text, changes) => {
    const characters = [...text];
    for (const [at, replacement] of changes) characters[at % characters.length] = replacement;
    try {
      for (const { times, sent, returned } of readLog(characters.join("")).records) {
        expect(times[1] >= times[0] && sent[0] + returned[0] > 0).toBe(true);
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
