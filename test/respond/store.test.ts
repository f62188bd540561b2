import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import Connection from "libsql";
import { afterEach, expect, test, vi } from "vitest";
import { openStore } from "weir-ids";
import { Database } from "../../src/respond/store/database.ts";
import { Recorder } from "../../src/respond/store/recorder.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";
import { block, report } from "./support.ts";

const scratch = scratchFolder();
const FIXTURE = new URL("fixtures/store-v1.db", import.meta.url);
const create = (name) => openStore(scratch(name), { create: true });
afterEach(() => vi.useRealTimers());

test("a version 1 store opens, reads and takes writes", async () => {
  copyFileSync(FIXTURE, scratch("v1.db"));
  const store = await openStore(scratch("v1.db"));
  expect(store.incidents()).toEqual([report({ state: "closed" }, { block: ["203.0.113.5"], enforced: true })]);
  expect(store.blocks()).toMatchObject([{ address: "203.0.113.5", incidentId: "a1" }]);
  expect(store.blocks({ endedSince: 0 })).toHaveLength(2);
  expect(store.traffic()).toEqual([{ time: Date.UTC(2026, 0, 2) * 1000, packets: 10, bytes: 900 }]);
  expect(store.statuses()).toMatchObject([{ input: "eth0", allow: ["192.0.2.7"] }]);
  const [whole] = store.blocks();
  expect(Object.keys(whole)).toEqual(["address", "origin", "reason", "created", "expires", "incidentId"]);
  const narrow = block(whole.address, { service: { protocol: "tcp", port: 22, target: "192.0.2.1" }, offences: 2 });
  expect(store.saveBlocks([narrow])).toBe(2);
  expect(store.blocksOn([whole.address])).toEqual([whole, narrow]);
  store.prune(86_400);
  expect(store.traffic()).toHaveLength(1);
});

test("a later version, another program's database and a text file are refused and left as they were", async () => {
  copyFileSync(FIXTURE, scratch("later.db"));
  new Connection(scratch("later.db")).exec("PRAGMA user_version = 99");
  new Connection(scratch("other.db")).exec("CREATE TABLE notes (text)");
  writeFileSync(scratch("notes.txt"), "not a database, but somebody's notes\n".repeat(9));
  const faults = { "later.db": /later Weir/, "other.db": /another program's/, "notes.txt": /not a database/ };
  for (const [name, fault] of Object.entries(faults)) {
    const before = readFileSync(scratch(name));
    await expect(create(name)).rejects.toThrow(fault);
    expect(readFileSync(scratch(name)).equals(before)).toBe(true);
  }
  await expect(openStore(scratch("missing.db"))).rejects.toThrow(/no store at/);
});

test("a writer that is killed loses no commit and leaves no lock, while another process reads and writes", async () => {
  const store = await create("shared.db");
  const writer = `const { openStore } = await import("weir-ids");
    const store = await openStore(process.argv[1]);
    const report = ${JSON.stringify(report())};
    for (let n = 1; ; n++) {
      store.saveIncidents([{ ...report, incident: { ...report.incident, id: String(n) } }]);
      await new Promise((resolve) => process.stdout.write(n + "\\n", () => setTimeout(resolve, 1)));
    }`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", writer, scratch("shared.db")], { cwd: ROOT });
  let told = 0;
  child.stdout.on("data", (chunk) => {
    told = Number(`${chunk}`.trim().split("\n").at(-1));
    store.saveBlocks([block("203.0.113.5")]);
    if (told >= 100) child.kill("SIGKILL");
  });
  await once(child, "close");
  expect(told).toBeGreaterThanOrEqual(100);
  const reopened = await openStore(scratch("shared.db"));
  expect(reopened.incident(`${told}`)).toBeDefined();
  expect(() => reopened.saveBlocks([block("203.0.113.6")])).not.toThrow();
});

test("reports that meet a locked store are written once it is free", async () => {
  const store = await create("locked.db");
  store.database.setBusyTimeout(1);
  const notices = [];
  const recorder = new Recorder(store, { input: "eth0", retentionSeconds: 60, onNotice: (text) => notices.push(text) });
  const other = new Connection(scratch("locked.db"));
  other.exec("BEGIN IMMEDIATE");
  recorder.write(report());
  recorder.write(report({ id: "b" }));
  other.exec("COMMIT");
  recorder.close();
  expect(store.incidents()).toHaveLength(2);
  expect(notices).toEqual([expect.stringContaining("locked"), "Able to record incidents again."]);
});

test("retention deletes old records, but no block that is in force", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const store = await create("old.db");
  store.saveIncidents([report({ id: "old" })]);
  store.saveBlocks([block("203.0.113.1"), block("203.0.113.2", { expires: Date.now() + 9e9 })]);
  store.saveTraffic("eth0", [{ time: 1e6, packets: 1, bytes: 60 }]);
  vi.advanceTimersByTime(2 * 86_400_000);
  store.saveTraffic(
    "eth0",
    [100_000, 100_001].map((second) => ({ time: second * 1e6, packets: 1, bytes: 60 })),
  );
  store.saveTraffic("eth1", [{ time: 100_001e6, packets: 5, bytes: 300 }]);
  store.saveIncidents([report({ id: "new" })]);
  store.prune(86_400);
  expect(store.incidents().map(({ incident }) => incident.id)).toEqual(["new"]);
  expect(store.blocks({ endedSince: 0 })).toMatchObject([{ address: "203.0.113.2" }]);
  expect(store.traffic({ stepSeconds: 10 })).toEqual([{ time: 100_000e6, packets: 7, bytes: 420 }]);
});

test("retention deletes the history of a live input that is no longer read, but not that of recordings", async () => {
  const store = await create("history.db");
  const pages = [
    ["retired.log", 0, 2],
    ["eth0", 0, 2],
    ["eth0", 1, 0],
    ["", 0, 2],
  ];
  for (const [input, page, daysAgo] of pages) {
    const time = (Date.now() - daysAgo * 86_400_000) * 1000;
    store.database.run("INSERT INTO history VALUES (?, 'clients', ?, ?, '{}')", input, page, time);
  }
  store.prune(86_400);
  expect(store.database.objects("SELECT json_quote(input) FROM history ORDER BY input")).toEqual(["", "eth0", "eth0"]);
});

test("prepared statements are kept up to a limit, since each shape of search makes its own", () => {
  const connection = new Connection(":memory:");
  const prepare = vi.spyOn(connection, "prepare");
  const database = new Database("in memory", () => connection);
  for (const number of [0, 0, ...Array.from({ length: 1000 }, (_, at) => at + 1), 0])
    database.objects(`SELECT ${number}`);
  expect(prepare).toHaveBeenCalledTimes(1002);
});

test("a status goes after a day of silence, except that of the last detector that blocked", async () => {
  const store = await create("statuses.db");
  const firewall = { table: "weir", revision: 0 };
  const silent = (input, hours, fields) => ({
    input,
    counters: {},
    updated: Date.now() - hours * 3_600_000,
    ...fields,
  });
  const statuses = [silent("a", 23), silent("b", 25), silent("c", 26, { firewall }), silent("d", 27, { firewall })];
  for (const status of statuses) store.saveStatus(status);
  store.prune(30 * 86_400);
  expect(store.statuses().map(({ input }) => input)).toEqual(["a", "c"]);
});

test("quotes in a reason, an input or a search stay text in the store", async () => {
  const [store, text] = [await create("quotes.db"), `'); DELETE FROM blocks; --"\\`];
  store.saveBlocks([block("203.0.113.1", { reason: text }), block("203.0.113.2")]);
  store.saveTraffic(text, [{ time: 1e6, packets: 1, bytes: 60 }]);
  store.saveIncidents([report({ id: text })]);
  expect(store.findBlocks(text, 5)).toMatchObject({ count: 1, blocks: [{ reason: text }] });
  expect([store.blocksOn([text]), store.incident(text).incident.id]).toEqual([[], text]);
  expect([store.blocks().length, store.traffic().length]).toEqual([2, 1]);
});
