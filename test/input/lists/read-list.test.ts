import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openStore } from "weir-ids";
import { readList } from "../../../src/input/lists/read-list.ts";
import { scratchFolder, weir } from "../../support/weir.ts";

const scratch = scratchFolder();

async function read(content) {
  const [entries, notices] = [[], []];
  writeFileSync(scratch("list"), content);
  await readList(scratch("list"), (entry) => entries.push(`${entry}`), { onNotice: (notice) => notices.push(notice) });
  return { entries: entries.join(" "), notices: notices.join("\n") };
}

test.each([
  ["\ufeff192.0.2.1\r\n\r\n 2001:DB8::/32 \r\n# 192.0.2.9\r\n", "192.0.2.1 2001:db8::/32"],
  ["192.0.2.1\r192.0.2.2\r", "192.0.2.1 192.0.2.2"],
  [gzipSync("192.0.2.77/24 ; SBL1\n"), "192.0.2.0/24"],
  ["192.0.2.1 # as 192.0.2.9\n192.0.2.2#4#2#Scanner", "192.0.2.1 192.0.2.2"],
  ["192.0.2.1, 192.0.2.2;192.0.2.3", "192.0.2.1 192.0.2.2 192.0.2.3"],
  ['[\n"192.0.2.1",\n"a.example"\n]', "192.0.2.1 a.example"],
  ['["192.0.2.1","192.0.2.2"]', "192.0.2.1 192.0.2.2"],
  ['{"cidr":"192.0.2.0/24","sblid":"SBL1"}', "192.0.2.0/24"],
  ['"2026-01-02 03:04:05","192.0.2.1","443","bot.exe"', "192.0.2.1"],
  ["#fields\tindicator\tindicator_type\na.example\tIntel::DOMAIN", "a.example"],
  ["192.0.2.1-192.0.2.4\n192.0.2.8 - 192.0.2.15", "192.0.2.1 192.0.2.2/31 192.0.2.4 192.0.2.8/29"],
  ["192.0.2.0 255.255.255.0\n198.51.100.0/255.255.255.128", "192.0.2.0/24 198.51.100.0/25"],
  ["192.0.2.1,255.255.255.255,a note", "192.0.2.1"],
  ["198.18.0.0\t198.18.2.255\t22\tOwner\n192.0.2.8 192.0.2.15", "198.18.0.0/23 198.18.2.0/24 192.0.2.8/29"],
  ["192.0.2.1:443\n[2001:db8::1]:443\n192[.]0[.]2[.]2", "192.0.2.1 2001:db8::1 192.0.2.2"],
  ["127.0.0.1 localhost\n0.0.0.0 a.example B.example", "a.example b.example"],
  ["*.a.example\nB.example.\n||c.example^\nhxxps://d[.]example/", "a.example b.example c.example d.example"],
  ["hxxps[://]a[.]example/\nb[dot]example", "a.example b.example"],
  ['{"source.ip": "192.0.2.1"}\n{"cidr":"198.51.100.0\\/24"}', "192.0.2.1 198.51.100.0/24"],
  [
    "127.0.0.1 localhost.localdomain\n255.255.255.255 broadcasthost\nff02::1 ip6-allnodes\n0.0.0.0 a.example",
    "a.example",
  ],
  ["||a.example^$third-party\n||b.example^|\n||c.example\n192.0.2.1## seen", "a.example b.example c.example 192.0.2.1"],
  ["bücher.example", "xn--bcher-kva.example"],
])("%j is read", async (content, entries) => expect(await read(content)).toEqual({ entries, notices: "" }));

test("two addresses that may or may not be a range's ends are not widened, and that is told", async () => {
  expect(await read("192.0.2.9 192.0.2.1\n192.0.2.3 192.0.2.77\n198.51.100.0,203.0.113.255")).toEqual({
    entries: "192.0.2.9 192.0.2.1 192.0.2.3 192.0.2.77 198.51.100.0 203.0.113.255",
    notices: expect.stringMatching(/took 2 lines as single addresses, first at line 2; write a range as START-END/),
  });
});

test("what would match innocent traffic is left out, and told", async () => {
  const lines = [
    "ip",
    "10.0.0.0/8",
    "0.0.0.0/0",
    "10.1.0.0/16",
    "https://shared.example/bad",
    "192.0.2.0/33",
    "192.0.2",
  ];
  const { entries, notices } = await read(lines.join("\n"));
  expect(entries).toBe("10.1.0.0/16");
  expect(notices).toMatch(
    /3 lines with no address.* 1\.\n.*2 lines with a whole private.* 2\.\n.*1 line with a URL.* 5\./,
  );
});

test.each([
  "@@||a.example^",
  "a.example,b.example##.banner",
  "/banner/*$domain=a.example|b.example",
  "||a.example^$script,domain=b.example",
  "||a.example^$badfilter",
  "||a.example^*/ads/",
])("the ad-blocker rule %s lists no site", async (rule) => {
  expect(await read(`||c.example^\n${rule}`)).toEqual({
    entries: "c.example",
    notices: expect.stringMatching(/left out 1 line with an ad-blocker rule .* line 2\.$/),
  });
});

test.each([
  ["<!DOCTYPE html>\n<a> a.example </a>", /is a web page/],
  ["Too many requests", /line 1 is no address/],
  [Buffer.from("\ufeff192.0.2.1\n", "utf16le"), /not UTF-8 text/],
  ["192.0.2.1,".repeat(7000), /line 1 is too long/],
])("a wrong file is refused (%#)", (content, message) => expect(read(content)).rejects.toThrow(message));

test("weir blocks add takes files and standard input beside addresses", async () => {
  writeFileSync(scratch("drop.txt"), "203.0.113.0/24 ; SBL1\n192.168.0.0/16\na.example\n");
  const args = ["blocks", "add", scratch("drop.txt"), "-", "198.51.100.9", "--store", scratch("weir.db")];
  // No unit test has a firewall, so the blocks are only recorded.
  expect(weir(args, { input: "198.51.100.8" }).stderr).toMatch(/left out 1 name.*recorded, but not yet in force/s);
  const store = await openStore(scratch("weir.db"));
  expect(store.blocks().map(({ address }) => address)).toEqual(["198.51.100.8", "198.51.100.9", "203.0.113.0/24"]);
  store.close();
  expect(weir(["blocks", "add", "drop.text"]).stderr).toContain("not an address or range, nor a file");
});
