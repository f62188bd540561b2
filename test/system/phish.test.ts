import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { jsonLines, shared, weir } from "../support/weir.ts";

test.each([
  "ordinary/acm-office-24h",
  "ordinary/acm-proxy-1h",
  "ordinary/ctu-normal-40",
  "ordinary/ctu-normal-42",
  "ordinary/ctu-ubuntu-2023-02-20",
  "ordinary/ctu-normal-2013-10-21_dns.pcap.gz",
  "ordinary/ctu-normal-2015-03-24_dns.pcap.gz",
  "compromised/acm-taidoor",
  "compromised/acm-zetaswitch",
])("no host of %s is said to visit a phishing site", async (recording) => {
  const { reports } = await detectIncidents([shared("data/traffic", recording)]);
  expect(reports.filter(({ incident }) => incident.kind === "phishing-visit")).toEqual([]);
});

test("real saved pages raise warnings and leave the score alone", () => {
  const folder = shared("data/tables/phishing-html/phishing");
  const judge = (...flags) => jsonLines(weir(["phish", "https://site.example/", "--json", ...flags]).stdout)[0];
  const { score } = judge();
  const verdicts = readdirSync(folder).map((name) => judge("--html", `${folder}/${name}`));
  expect(verdicts.map((verdict) => verdict.score)).toEqual(verdicts.map(() => score));
  expect(verdicts.flatMap(({ warnings }) => warnings).join("\n")).toContain("password field");
});
