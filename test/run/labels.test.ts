import { expect, test } from "vitest";
import { pcap } from "../input/frames.ts";
import { scratchFolder } from "../support/weir.ts";
import { CLIENT, datagram, meterIn, SERVER } from "../traffic/meter/support.ts";

const { meterFiles, store } = meterIn(scratchFolder());
// At 22:13:20, 22:13:30 and 22:14:10 UTC.
const capture = pcap([
  [0, datagram(CLIENT, SERVER, 5000, 53)],
  [10e6, datagram(SERVER, CLIENT, 123, 5001)],
  [50e6, datagram("2001:db8::1", "2001:db8::2", 5002, 53)],
]);

async function labelled(rules, onNotice) {
  const { rows } = await meterFiles([capture], { labels: store(rules), onNotice });
  return rows.map((row) => row.Label).join(" ");
}

test.each([
  [`label,src_ip,dst_ip\nX,${CLIENT},198.51.100.0/24`, "X X BENIGN"],
  [`label,src_ip,direction\nX,${CLIENT},forward`, "X BENIGN BENIGN"],
  ["label,src_ip\nX,192.0.2.0 - 192.0.2.9 2001:db8::/64", "X X X"],
  ["label,src_ip,direction\nX,::/0,*", "BENIGN BENIGN X"],
  ["label,dst_port,protocol\nT,53,tcp\nX,100-200,UDP\nY,*,17", "Y X Y"],
  ["label,start,end\nX,2023-11-14 19:13:25-03:00,2023-11-14T22:14Z", "BENIGN X X"],
  ["label,start,end\nX,14/11/2023 22:13:25,11/14/2023 10:14 PM", "BENIGN X X"],
  ["label,start,end\nX,01.11.2023 00:00,14 Nov 2023 22:13", "X X BENIGN"],
  ["label,start,end\nX,11/14/2023 12:00 AM,11/14/2023 12:00 PM", "BENIGN BENIGN BENIGN"],
  ["label,start,end\nX,,1700000005", "X BENIGN BENIGN"],
  ["\uFEFFLabel; Destination Port;Note\r\n\r\nX; 53 ;by day\r\n", "X BENIGN X"],
])("rules %j", async (rules, labels) => {
  expect(await labelled(rules)).toBe(labels);
});

test("a rule that labels nothing is pointed out", async () => {
  const notices = [];
  await labelled("label,start,end\nX,2023-11-14 10:13,2023-11-14 10:15", (notice) => notices.push(notice));
  expect(notices).toEqual([expect.stringMatching(/line 2 labelled no row/)]);
});

test.each([
  ["label,sorce_ip\nX,192.0.2.1", /line 1: the column "sorce_ip"/],
  ["label,src_ip\nX,192.0.2", /line 2: src_ip is "192.0.2"/],
  ["label,dst_port\nX,70000", /line 2: dst_port/],
  ["label,start\nX,07/04/2017 3:30", /line 2: start .* like 2017-07-07.*either way round/],
  ["label,start\nX,2023-02-30 10:00", /line 2: start/],
  ["label,start,end\nX,2023-11-14 11:00,2023-11-14 02:00", /24-hour/],
  ["label,dst_port\n,80", /line 2: label/],
  ["label,dst_port\nX,80\nEnd of list", /line 3 has a label but no condition/],
  ["label,dst_port\n", /no rules/],
])("refuses %j", async (rules, message) => {
  await expect(labelled(rules)).rejects.toThrow(message);
});
