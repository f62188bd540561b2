import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import Connection from "libsql";
import { expect, onTestFinished, test, vi } from "vitest";
import { detectIncidents, openStore } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { toEveLine } from "../../src/respond/eve.ts";
import { IncidentResponse } from "../../src/respond/incident-response.ts";
import { EveFile } from "../../src/respond/outputs/eve-file.ts";
import { Recorder } from "../../src/respond/store/recorder.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic } from "../support/traffic.ts";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";
import { block, report } from "./support.ts";

const scratch = scratchFolder();
const WAIT = { timeout: 30_000, interval: 50 };
const scan = traffic(textbook["port-scan"](), "192.0.2.10", { seconds: 2 });
const onLinux = test.runIf(process.platform === "linux");

function write(name, content) {
  writeFileSync(scratch(name), content);
  return scratch(name);
}

const SCAN = write("scan.pcap", toCapture(scan));
const LOG = write("conn.log", ZEEK_HEADER + exported(scan, "zeek").map(zeekLine).join(""));

async function stored(path) {
  const store = await openStore(path);
  onTestFinished(() => store.close());
  return {
    incidents: store.countIncidents(),
    packets: store.traffic().reduce((sum, { packets }) => sum + packets, 0),
    store,
  };
}

function start(...args) {
  const child = spawn(process.execPath, [WEIR, ...args]);
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

test("the store and the EVE file are completed when nobody reads the output any more", async () => {
  const hours = Array.from({ length: 30 }, (_, hour) => toCapture(scan, { start: 1_700_000_000 + 3600 * hour }));
  const child = start(
    "detect",
    write("hours.pcap", Buffer.concat(hours)),
    "--json",
    "--store",
    scratch("head.db"),
    "--eve",
    scratch("head.json"),
  );
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, "close")).toEqual([0, null]);
  expect(await stored(scratch("head.db"))).toMatchObject({ incidents: 30, packets: 30 * scan.length });
  expect(readFileSync(scratch("head.json"), "utf8").match(/"closed"/g)).toHaveLength(30);
});

test("captures dated years ahead or back erase nothing, and a copy under another name counts once", async () => {
  const store = scratch("dates.db");
  const history = async () =>
    (await stored(store)).store.database.objects("SELECT json_array(name, time) FROM history");
  await detectIncidents([SCAN], { store });
  const before = await history();
  for (const start of [4_000_000_000, 1_000_000_000])
    await detectIncidents([write("other.pcap", toCapture(scan, { start }))], { store });
  await detectIncidents([write("copy.gz", gzipSync(readFileSync(SCAN)))], { store });
  expect(await stored(store)).toMatchObject({ incidents: 3, packets: 3 * scan.length });
  expect(await history()).toEqual(before);
});

test.each([
  ["header", (bytes) => bytes.fill(7, 0, 100)],
  ["pages", (bytes) => bytes.fill(7, 4096)],
  ["end", (bytes) => bytes.subarray(0, 9000)],
])("a live detector sets aside a store with damaged %s, and a damaged EVE file", async (name, damage) => {
  mkdirSync(scratch(name));
  await detectIncidents([SCAN], { store: scratch(`${name}.db`) });
  const damaged = {
    "weir.db": damage(readFileSync(scratch(`${name}.db`))),
    "eve.json": Buffer.from('\0\0\0{"a":1}\n'),
  };
  const [store, eve] = Object.entries(damaged).map(([file, bytes]) => write(`${name}/${file}`, bytes));
  const child = start("detect", LOG, "--follow", "--delay", "1s", "--store", store, "--eve", eve);
  let said = "";
  child.stderr.on("data", (text) => (said += text));
  await vi.waitFor(() => expect(readFileSync(eve, "utf8")).toContain("port-scan"), WAIT);
  expect(await stored(store)).toMatchObject({ incidents: 1 });
  for (const [file, bytes] of Object.entries(damaged)) {
    const aside = readdirSync(scratch(name)).find((kept) => kept.startsWith(`${file}.damaged-`) && kept.endsWith("Z"));
    expect(readFileSync(scratch(name, aside)).equals(bytes)).toBe(true);
    expect(said).toContain(aside);
  }
});

test.each(["--store", "--eve"])("a log that is named for %s by mistake stays where it is", (flag) => {
  expect(weir(["detect", LOG, "--follow", flag, LOG], { timeout: 30_000 }).status).toBe(2);
  expect(readFileSync(LOG, "utf8")).toMatch(/^#separator/);
});

const ACCESS_LOG = '203.0.113.5 - - [01/Jan/2026:00:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "curl/8"\n'.repeat(9);
const live = { input: { name: "eth0", live: true }, onNotice: () => {} };

test.each([
  ["a server's log", "store", async () => write("access.log", ACCESS_LOG)],
  ["a server's log", "eve", async () => write("access-2.log", ACCESS_LOG)],
  ["an EVE log", "store", async () => write("mistaken.json", `${toEveLine(report())}\n`)],
  ["a store", "eve", () => detectIncidents([SCAN], { store: scratch("sound.db") }).then(() => scratch("sound.db"))],
])("%s that a live run is given as its %s is refused, not set aside", async (_, setting, make) => {
  const path = await make();
  const before = readFileSync(path);
  await expect(IncidentResponse.open({ [setting]: path }, live)).rejects.toThrow(/name another file/);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("an EVE log that has lost its start is set aside, even when nobody takes notices", () => {
  const path = write("cut.json", `${toEveLine(report())}\n`.repeat(2).slice(200));
  new EveFile(path, { live: true }).close();
  expect(readFileSync(path, "utf8")).toBe("");
});

test("a run that sets no retention keeps the longer one of the detector whose store it shares", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const path = scratch("year.db");
  const run = async (settings, options) => (await IncidentResponse.open({ store: path, ...settings }, options)).close();
  const recording = { input: { name: "old.pcap", live: false } };
  await run({ retention: "365d" }, live);
  const { store } = await stored(path);
  store.saveIncidents([report()]);
  vi.advanceTimersByTime(100 * 86_400_000);
  await run({ retention: "365d" }, live);
  await run({}, recording);
  expect(store.countIncidents()).toBe(1);
  await run({ retention: "30d" }, recording);
  expect(store.countIncidents()).toBe(0);
});

test("a store that was filled only from files keeps their longer retention", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const [path, input] = [scratch("files.db"), { name: "old.pcap", live: false }];
  const run = async (settings) => (await IncidentResponse.open({ store: path, ...settings }, { input })).close();
  await run({ retention: "365d" });
  const { store } = await stored(path);
  store.saveIncidents([report()]);
  vi.advanceTimersByTime(100 * 86_400_000);
  await run({});
  expect(store.countIncidents()).toBe(1);
  vi.advanceTimersByTime(300 * 86_400_000);
  await run({});
  expect(store.countIncidents()).toBe(0);
});

test.each([[[""]], [["", "-wal", "-shm"]]])(
  "a store whose files %j are deleted is written again, whole",
  async (suffixes) => {
    const [path, notices] = [scratch(`deleted${suffixes.length}.db`), []];
    const store = await openStore(path, { create: true });
    const recorder = new Recorder(store, {
      input: "eth0",
      retentionSeconds: 60,
      onNotice: (text) => notices.push(text),
    });
    store.saveBlocks([block("203.0.113.5")]);
    recorder.write(report());
    for (const suffix of suffixes) rmSync(path + suffix);
    recorder.write(report({ id: "b" }));
    const other = await stored(path);
    expect([other.incidents, other.store.countBlocks()]).toEqual([2, 1]);
    recorder.write(report({ id: "c" }));
    recorder.close();
    store.close();
    expect(other.store.countIncidents()).toBe(3);
    expect(notices).toEqual([expect.stringContaining("was deleted")]);
  },
);

test("a deleted EVE file is made again", () => {
  const eve = new EveFile(scratch("deleted.json"));
  rmSync(scratch("deleted.json"));
  eve.write(report());
  eve.close();
  expect(jsonLines(readFileSync(scratch("deleted.json"), "utf8"))).toHaveLength(1);
});

test("a locked store is waited for at the first report and at the end, not at each", async () => {
  const store = await openStore(scratch("locked.db"), { create: true });
  store.database.setBusyTimeout(20);
  const waits = [];
  const { transaction } = store.database;
  store.database.transaction = (work) => {
    waits.push(...store.database.objects("SELECT timeout FROM pragma_busy_timeout"));
    return transaction.call(store.database, work);
  };
  const recorder = new Recorder(store, { input: "big.pcap", retentionSeconds: 60 });
  const other = new Connection(scratch("locked.db"));
  other.exec("BEGIN IMMEDIATE");
  for (const id of "abcd") recorder.write(report({ id }));
  recorder.close();
  other.exec("COMMIT");
  expect(waits).toEqual([20, 0, 0, 0, 20]);
  expect(recorder.counters.storeLosses).toBe(4);
});

onLinux("files whose names are not UTF-8 are read, and a link that leads nowhere is passed over", () => {
  mkdirSync(scratch("names"));
  for (const [at, name] of ["caf\xe9.pcap", "caf\xe8.pcap"].entries()) {
    writeFileSync(Buffer.from(scratch("names", name), "latin1"), toCapture(scan, { start: 1_700_000_000 + 3600 * at }));
  }
  symlinkSync("gone", scratch("names/current"));
  expect(weir(["detect", scratch("names")]).stderr).toMatch(/^2 incidents/);
  const globbed = spawnSync("sh", ["-c", '"$0" "$1" detect "$2"/caf*', process.execPath, WEIR, scratch("names")]);
  expect(`${globbed.stderr}`).toMatch(/^2 incidents/);
});

onLinux("under a low ulimit -v, rows are written without further threads", () => {
  const flood = write("flood.pcap", toCapture(traffic(textbook["syn-flood"](4000), "192.0.2.10")));
  const command = [process.execPath, WEIR, "flows", flood, "-o", scratch("rows.csv")];
  expect(spawnSync("sh", ["-c", 'ulimit -v 1500000; exec "$@"', "sh", ...command]).status).toBe(0);
});

onLinux("a limit at which Node may abort is named first", () => {
  const { stderr } = spawnSync("sh", ["-c", 'ulimit -v 1300000; exec "$@"', "sh", process.execPath, WEIR, "--version"]);
  expect(`${stderr}`).toMatch(/^ulimit -v .* 1300000 kB/);
});

onLinux("under ulimit -v the limit is named, and the remedy works", () => {
  const limited = (options) =>
    `${spawnSync("sh", ["-c", 'ulimit -v 4000000; exec "$@"', "sh", process.execPath, WEIR, "detect", SCAN], { env: { NODE_OPTIONS: options } }).stderr}`;
  const refusal = limited("");
  expect(refusal).toMatch(/ulimit -v .* 4000000 kB/);
  expect(limited(/NODE_OPTIONS=(\S+)/.exec(refusal)[1])).toMatch(/^1 incident/);
});
