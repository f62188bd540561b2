import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openStore } from "weir-ids";
import { block } from "../respond/support.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, ROOT, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const SAMPLE = join(ROOT, "samples/office.pcap.gz");
const kindsOf = (records) => records.map(({ alert }) => alert.metadata.kind[0]).sort();
const idOf = ({ alert }) => alert.metadata.incident_id[0];
const closing = (...args) =>
  jsonLines(weir(["detect", "--json", ...args]).stdout).filter(({ alert }) => alert.metadata.state[0] === "closed");

const found = closing(SAMPLE, "--store", scratch("sample.db"));
const [scan, guessing] = found;

/** A copy of the sample's store, and a function that runs a command on it. */
function onStore(name, from = scratch("sample.db")) {
  copyFileSync(from, scratch(name));
  return (...args) => weir([...args, "--store", scratch(name)]);
}

test("list gives each incident's latest record, and narrows by what is asked", () => {
  const run = onStore("list.db");
  expect(jsonLines(run("incidents", "list", "--json").stdout)).toEqual(found.toReversed());
  expect(
    jsonLines(run("incidents", "list", "--json", "--source", "198.51.100.0/24", "--since", "2026-01-01").stdout),
  ).toEqual([guessing]);
  expect(run("incidents", "list", "--kind", "port-scan").stdout).toMatch(
    new RegExp(`^ID .*\n${idOf(scan)} .*203.0.113.66.*closed\n$`),
  );
  expect(run("incidents", "list", "--target", "192.0.2.11")).toMatchObject({
    status: 0,
    stdout: "",
    stderr: "No incident matches, of 3 stored.\n",
  });
  run("incidents", "list", "-o", scratch("all.csv"));
  expect(readFileSync(scratch("all.csv"), "utf8")).toMatch(/^id,start,.*\n(.*\n){3}$/);
  expect(run("incidents", "list", "-o", scratch("list.db")).status).toBe(2);
});

test("show takes an id or an address", () => {
  const run = onStore("show.db");
  expect(JSON.parse(run("incidents", "show", idOf(scan), "--json").stdout)).toEqual(scan);
  expect(run("incidents", "show", idOf(guessing).slice(0, 6)).stdout).toMatch(/FTP guessing.*logins refused/s);
  expect(run("incidents", "show", "192.0.2.10").stdout).toMatch(/from 192.0.2.10: none.*against 192.0.2.10: 3/s);
  expect(run("incidents", "show", "nothing")).toMatchObject({ status: 2, stdout: "" });
});

test("the rule that a false alarm offers hides it, and only it, and counts it", () => {
  const run = onStore("offer.db");
  const [, offered] = /weir (ignore add .*)/.exec(run("incidents", "mark", idOf(scan), "false-alarm").stdout);
  expect(weir(offered.split(" ")).status).toBe(0);
  expect(kindsOf(closing(SAMPLE, "--store", scratch("offer.db")))).toEqual(["password-guessing", "reflection"]);
  expect(jsonLines(run("ignore", "list", "--json").stdout)).toMatchObject([
    { id: 1, source: ["203.0.113.66"], hidden: 1 },
  ]);
  expect(run("ignore", "remove", "1").status).toBe(0);
  expect(run("ignore", "list").stdout).toBe("");
});

test("a run whose incidents are all ignored does not say that there were none", () => {
  weir(["ignore", "add", "--target", "192.0.2.0/24", "--for", "1h", "--store", scratch("new/made.db")]);
  expect(weir(["detect", SAMPLE, "--store", scratch("new/made.db")])).toMatchObject({
    stdout: "",
    stderr: expect.stringMatching(/^0 incidents reported and 3 ignored in/),
  });
});

test.each([[[]], [["--source", "nonsense"]], [["--kind", "scan"]], [["--source", "192.0.2.1", "--for", "10"]]])(
  "ignore add %j is refused, and makes no store",
  (flags) => {
    expect(weir(["ignore", "add", ...flags, "--store", scratch("none.db")]).status).toBe(2);
    expect(existsSync(scratch("none.db"))).toBe(false);
  },
);

test("a mark whose removal cannot reach the firewall says so, and is kept", async () => {
  const run = onStore("lift.db");
  const store = await openStore(scratch("lift.db"));
  store.saveBlocks([block("198.51.100.23", { incidentId: idOf(guessing) })]);
  expect(run("blocks", "list").stdout).toContain(idOf(guessing));
  expect(run("incidents", "mark", idOf(guessing), "false-alarm")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("recorded, but not yet in force"),
  });
  expect([
    store.blocks(),
    jsonLines(run("incidents", "list", "--mark", "false-alarm", "--json").stdout).length,
  ]).toEqual([[], 1]);
});

test("calibration learns from marks alone, and exempts no other source or greater flood", () => {
  const burst = (rate, delay) => traffic(textbook["syn-flood"](rate), "192.0.2.20", { seconds: 2, delay });
  const scanFrom = (source) => traffic(textbook["port-scan"](source), "192.0.2.10", { seconds: 3 });
  // The pause puts the flood's mean far below its peak.
  const usual = writeCapture(scratch("usual.pcap"), burst(1000, 0), burst(1000, 40), scanFrom("203.0.113.1"));
  const worse = writeCapture(scratch("worse.pcap"), burst(5000, 0), scanFrom("203.0.113.2"));
  const [store, model] = [["--store", scratch("taught.db")], scratch("taught.weir")];
  const alarms = closing(usual, ...store);
  expect(kindsOf(alarms)).toEqual(["port-scan", "syn-flood"]);
  expect(weir(["calibrate", ...store, "-o", model]).stderr).toMatch(/no marked incident/);
  for (const alarm of alarms) weir(["incidents", "mark", idOf(alarm), "false-alarm", ...store]);
  expect(weir(["calibrate", ...store, "-o", model]).stdout).toMatch(/^Learnt from 2 false alarms/);
  expect(closing(usual, "--model", model)).toEqual([]);
  expect(kindsOf(closing(worse, "--model", model))).toEqual(["port-scan", "syn-flood"]);
});

test("a marked attack is not exempt, even if the recording holds it", () => {
  const run = onStore("attack.db");
  run("incidents", "mark", idOf(guessing), "attack");
  expect(run("calibrate", SAMPLE, "-o", scratch("attack.weir")).stdout).toMatch(/Left out 1 exemption /);
  expect(kindsOf(closing(SAMPLE, "--model", scratch("attack.weir")))).toEqual(["password-guessing"]);
});

test("every incident of a store that 0.1.0 wrote is found, as that release reported it, and can teach", () => {
  const fixture = (name) => join(ROOT, "test/respond/fixtures", name);
  const run = onStore("first.db", fixture("store-0.1.0.db"));
  const reported = jsonLines(`${gunzipSync(readFileSync(fixture("store-0.1.0.eve.gz")))}`);
  expect(jsonLines(run("incidents", "list", "--json").stdout)).toEqual(reported.toReversed());
  for (const record of reported) {
    expect(
      jsonLines(run("incidents", "list", "--json", "--source", record.alert.metadata.sources.at(-1)).stdout),
    ).toEqual([record]);
    run("incidents", "mark", idOf(record), "false-alarm");
  }
  expect(run("calibrate", "-o", scratch("first.weir")).stdout).toMatch(/^Learnt from 3 false alarms/);
});
