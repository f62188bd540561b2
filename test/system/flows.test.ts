import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { flowColumns } from "../../src/run/rows/flow-rows.ts";
import { writeFlows } from "../../src/run/rows/write-flows.ts";
import { scratchFolder, shared } from "../support/weir.ts";

const scratch = scratchFolder();
const filesIn = (folder) => readdirSync(shared(folder)).map((name) => shared(folder, name));
const captures = ["benign", "attack"].flatMap((kind) => filesIn(`data/captures/${kind}`));
const headerOf = (path) => `${gunzipSync(readFileSync(path))}`.split(/\r?\n/)[0].split(",");
const namesOf = (profile) => flowColumns(profile).map(({ name }) => name);

test.each(["v4", "corrected"])("cic-%s gives CICFlowMeter's header and at least 99% of its rows", async (build) => {
  const [profile, output] = [`cic-${build}`, scratch("rows.csv")];
  const rows = { equal: 0, total: 0 };
  for (const reference of filesIn(`data/captures/cicflowmeter-reference/${build}`)) {
    const name = /([^/]+)\.csv\.gz$/.exec(reference)[1];
    await writeFlows([captures.find((path) => path.includes(`/${name}.pcap`))], { profile, output });
    const report = execFileSync("python3", [shared("tools/compare-flows.py"), output, reference], { encoding: "utf8" });
    const [equal, total] = report.trim().split("\n").at(-1).split(" ").map(Number);
    rows.equal += equal;
    rows.total += total;
    expect(namesOf(profile)).toEqual(headerOf(reference));
  }
  console.log(`${profile}: ${rows.equal} of ${rows.total} rows are equal`);
  expect(rows.equal / rows.total).toBeGreaterThanOrEqual(0.99);
});

test("cic-2017 has the published tables' columns", () => {
  const published = headerOf(shared("data/tables/cicids2017/traffic-labelling/Friday-DDos-head.csv.gz"));
  expect(namesOf("cic-2017")).toEqual(published.map((name) => name.trim()));
});

test("every packet of every public capture is in a weir row", async () => {
  const output = scratch("all.jsonl");
  const summary = await writeFlows([...captures, shared("data/captures/formats")], { output });
  const totals = { packets: 0, bytes: 0 };
  for (const line of readFileSync(output, "utf8").trimEnd().split("\n")) {
    const row = JSON.parse(line);
    totals.packets += row["Total Fwd Packet"] + row["Total Bwd packets"];
    totals.bytes += row["Fwd IP Bytes"] + row["Bwd IP Bytes"];
  }
  expect(summary).toMatchObject(totals);
});
