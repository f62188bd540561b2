import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { chooseTrafficInput, Detection } from "weir-ids";
import { ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { EarlierReports } from "../../src/respond/earlier-reports.ts";
import { incident } from "../respond/support.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const scanOf = (target, start) =>
  exported(traffic(textbook["port-scan"](), target, { seconds: 2 }), "zeek", start)
    .map(zeekLine)
    .join("");

/** Follows the log to its present end, and gives each report but the updates. */
async function follow(log, outputs) {
  const [settings, stop, told] = [{ follow: [log], ...outputs }, new AbortController(), []];
  const input = chooseTrafficInput([], settings);
  const lines = readFileSync(log, "utf8").match(/^[^#\n]/gm).length;
  const watch = setInterval(() => input.counters.records === lines && stop.abort(), 10);
  const onReport = ({ incident: { state, target } }) => state === "update" || told.push(`${state} ${target}`);
  await new Detection(input, settings, { signal: stop.signal, onReport }).run().finally(() => clearInterval(watch));
  return told;
}

test.each(["store", "eve"])("with --%s, following a log again reports only what is new in it", async (output) => {
  const [log, outputs] = [scratch(`${output}.log`), { [output]: scratch(output) }];
  writeFileSync(log, ZEEK_HEADER + scanOf("192.0.2.10", 1_700_000_000));
  expect(await follow(log, outputs)).toEqual(["open 192.0.2.10", "closed 192.0.2.10"]);
  expect(await follow(log, outputs)).toEqual([]);
  appendFileSync(log, scanOf("192.0.2.10", 1_700_003_600));
  expect(await follow(log, outputs)).toEqual(["open 192.0.2.10", "closed 192.0.2.10"]);
});

const at = (state, seconds, id = "new") => incident({ id, state, start: 0, end: seconds * 1e6 });

test.each([
  ["closed, and has not gone on", at("closed", 20, "old"), []],
  ["never closed", at("update", 20, "old"), ["closed old"]],
  ["closed by a stop, and went on", at("closed", 5, "old"), ["open old", "update old", "closed old"]],
  ["never closed, and went on", at("open", 5, "old"), ["update old", "update old", "closed old"]],
  [
    "from another source",
    { ...at("closed", 20, "old"), source: "203.0.113.6" },
    ["open new", "update new", "update new", "closed new"],
  ],
])("an attack that an earlier run left %s", (_, earlier, expected) => {
  const reports = new EarlierReports([{ source: "203.0.113.5", ...earlier }]);
  const news = [at("open", 1), at("update", 10), at("update", 20), at("closed", 20)].flatMap((next) =>
    reports.news(next),
  );
  expect(news.map(({ state, id }) => `${state} ${id}`)).toEqual(expected);
});

test("a damaged record of an earlier run is passed over", () => {
  const earlier = { ...at("update", 5), source: "203.0.113.5" };
  const reports = new EarlierReports([
    { ...earlier, id: undefined },
    { ...earlier, kind: Object.create(null) },
  ]);
  expect(reports.news(at("open", 1))).toEqual([at("open", 1)]);
});
