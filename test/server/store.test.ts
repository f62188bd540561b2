import { rmSync } from "node:fs";
import { test as base, expect } from "vitest";
import { openStore } from "weir-ids";
import { block, report, source } from "../respond/support.ts";
import { serve, status } from "../support/console.ts";
import { ROOT, scratchFolder, weir } from "../support/weir.ts";

const path = scratchFolder()("weir.db");
const server = await serve(["--store", path]);
// One console sees each test's store appear in place of the last.
const test = base.extend({
  async store({ task: _ }, use) {
    const store = await openStore(path, { create: true });
    await use(store);
    store.close();
    for (const ending of ["", "-wal", "-shm"]) rmSync(path + ending, { force: true });
  },
});

const overview = async (query = "") => (await server.get(`/api/overview?${query}`)).json.data;

test("a store that weir detect filled from a capture is shown at the capture's own time", async ({ store }) => {
  weir(["detect", "samples/office.pcap.gz", "--store", path], { cwd: ROOT });
  const data = await overview("span=300");
  expect(data.traffic.packetsPerSecond.filter(Boolean)).toEqual(store.traffic().map(({ packets }) => packets));
  expect(data).toMatchObject({ incidentCount: 3, openCount: 0, runningCount: 0 });
  expect(data.incidents[0]).toMatchObject({
    kind: "DNS reflection",
    seenBy: ["samples/office.pcap.gz"],
    filter: { bpf: "dst host 192.0.2.10 and ((udp src port 53) or (udp and ip[6:2] & 0x1fff != 0))" },
  });
  const earlier = await overview(`span=30&until=${data.traffic.to - 3_600_000}`);
  expect(earlier).toMatchObject({ incidents: [], incidentCount: 0, storedCount: 3 });
  expect((await overview()).incidents).toHaveLength(3);
});

test("live traffic ends at its latest second, and sensors add up", async ({ store }) => {
  const second = { time: (Math.floor(Date.now() / 1000) - 1) * 1e6, packets: 30, bytes: 1000 };
  store.saveStatus(status());
  for (const _ of [1, 2]) store.addTraffic("fleet", [second]);
  for (const _ of [1, 2]) store.saveTraffic("eth0", [second]);
  const { current, traffic } = await overview("span=60");
  expect(current).toEqual({ packetsPerSecond: 90, bitsPerSecond: 24_000 });
  expect(traffic.packetsPerSecond).toEqual([...Array(59).fill(0), 90]);
});

test("an incident is open only while something watches", async ({ store }) => {
  const happening = report({ start: Date.now() * 1000 - 5e6, end: Date.now() * 1000 });
  store.saveIncidents([{ ...happening, seenBy: ["edge-1", "edge-2"] }, report({ id: "old" })]);
  store.saveStatus(status());
  expect(await overview()).toMatchObject({
    openCount: 1,
    incidents: [{ state: "open", seenBy: ["edge-1", "edge-2"] }, { state: "unfinished" }],
  });
  store.saveStatus(status({ stopped: true }));
  expect(await overview("span=60")).toMatchObject({ openCount: 0, incidents: [{ state: "unfinished" }] });
});

test("among 1,000 machines, those in trouble come first", async ({ store }) => {
  const sensor = (machine, fields) => status({ machine, role: "sensor", pid: 2 ** 30, ...fields });
  for (let n = 0; n < 998; n++) store.saveStatus(sensor(`edge-${n}`, { updated: Date.now() + 10_000 }));
  store.saveStatus(sensor("lossy", { counters: { kernelDrops: 1200, packets: 5 } }));
  store.saveStatus(sensor("gone", { updated: Date.now() - 60_000 }));
  const { detectors, ...counts } = await overview();
  expect(counts).toMatchObject({ detectorCount: 1000, runningCount: 999 });
  expect(detectors.slice(0, 2)).toMatchObject([
    { name: "eth0 on gone", role: "Sensor", state: "silent" },
    {
      name: "eth0 on lossy",
      state: "running",
      warnings: ["1,200 packets dropped by the kernel", "What was lost could hide an attack."],
    },
  ]);
});

test("a detector is no longer missed once it has started again, or after a day", async ({ store }) => {
  const firewall = { table: "weir", revision: 0 };
  store.saveStatus(status({ firewall }));
  store.saveStatus(status({ updated: Date.now() - 60_000 }));
  store.saveStatus(status({ input: "eth1", firewall, updated: Date.now() - 25 * 3_600_000 }));
  expect((await overview()).detectors).toMatchObject([{ name: "eth0", state: "running" }]);
});

test("a damaged record hides no other", async ({ store }) => {
  store.saveIncidents([
    report(),
    report({ id: "b", reasons: undefined }),
    report({ id: "c", sources: [source("2o3.0.113.5")] }),
  ]);
  store.saveStatus(status({ stopped: true }));
  store.saveStatus(status({ input: "eth1", counters: undefined }));
  expect(await overview()).toMatchObject({ incidents: [{ id: "a1" }], detectors: [{ name: "eth0" }] });
});

test("each source says what became of it", async ({ store }) => {
  const addresses = ["2001:db8::1", "203.0.113.2", "203.0.113.3", "203.0.113.4"];
  const sources = [...addresses.map((address) => source(address)), source("203.0.113.5", { takesPart: false })];
  const spared = [{ address: addresses[3], reason: "on the allow list" }];
  const ranges = ["2001:db8::/64", addresses[1], addresses[2]];
  store.saveIncidents([report({ sources }, { block: ranges, spared, enforced: true })]);
  store.saveBlocks([block(ranges[0]), block(ranges[1], { lifted: Date.now() }), block(ranges[2], { expires: 1 })]);
  expect((await overview()).incidents[0].sources).toMatchObject([
    { outcome: "Blocked", blockedAs: ranges[0] },
    { outcome: "Block removed" },
    { outcome: "Block expired" },
    { outcome: "Not blocked: on the allow list" },
    { outcome: "Not blocked: no sign of attack on its own" },
  ]);
});

test("a source shows its grounds and services, and one removal and its undo take all of its blocks", async ({
  store,
}) => {
  const [guesser, doubted] = ["203.0.113.2", "203.0.113.3"];
  const sources = [source(guesser, { grounds: "8 failed logins" }), source(doubted)];
  const spared = [{ address: doubted, reason: "it has logged in before" }];
  store.saveIncidents([report({ sources, target: "0.0.0.0" }, { block: [guesser], spared, enforced: true })]);
  const on = (address, port) => block(address, { service: { protocol: "tcp", port }, created: 1 });
  store.saveBlocks([on(guesser, 22), on(guesser, 2222), on(doubted, 80)]);
  expect((await overview()).incidents[0]).toMatchObject({
    target: "this server",
    sources: [
      { outcome: "Blocked from TCP port 22, TCP port 2222", grounds: "8 failed logins", blockedAs: guesser },
      { outcome: "Not blocked: it has logged in before" },
    ],
  });
  const scopes = async () => (await server.get("/api/blocks")).json.blocks.map(({ scope }) => scope);
  await server.post(`/api/blocks/remove?address=${guesser}`);
  expect(await scopes()).toEqual(["TCP port 80"]);
  await server.post(`/api/blocks/restore?address=${guesser}`);
  expect(await scopes()).toEqual(["TCP port 22", "TCP port 2222", "TCP port 80"]);
});

test("blocks are listed a page at a time, and searched as plain text", async ({ store }) => {
  const many = Array.from({ length: 600 }, (_, n) => block(`10.0.${n >> 8}.${n & 255}`));
  store.saveBlocks([...many, block("192.0.2.1", { reason: "100% Abuse\u202e" }), block("192.0.2.2", { expires: 1 })]);
  const page = (await server.get("/api/blocks?limit=5")).json;
  expect([page.blocks.length, page.count]).toEqual([5, 601]);
  for (const search of ["%", "abuse", "192.0.2"]) {
    const found = (await server.get(`/api/blocks?${new URLSearchParams({ search })}`)).json;
    expect(found).toMatchObject({ count: 1, blocks: [{ reason: "100% Abuse\\u{202e}" }] });
  }
});

test("a block is removed, and the removal undone, but no block can be made", async ({ store }) => {
  const { expires } = block("");
  store.saveBlocks([block("2001:db8::/64", { expires }), block("192.0.2.2", { expires: 2, lifted: 1 })]);
  const change = (action, address) => server.post(`/api/blocks/${action}?${new URLSearchParams({ address })}`);
  expect((await change("remove", "2001:db8::/64")).json.followed).toBe(false);
  expect(store.blocks()).toEqual([]);
  store.saveStatus(status({ firewall: { table: "weir", revision: 0 } }));
  expect((await change("restore", "2001:db8::/64")).json.followed).toBe(true);
  for (const address of ["192.0.2.1", "192.0.2.2", "nonsense"]) {
    for (const action of ["remove", "restore"]) expect((await change(action, address)).status).toBe(400);
  }
  expect(store.blocks()).toMatchObject([{ address: "2001:db8::/64", expires }]);
});

test("a bad query is refused by name", async () => {
  for (const query of ["span=0", "span=1e9", "until=-1", "limit=1001", "limit=1&limit=2"]) {
    const { status, json } = await server.get(`/api/overview?${query}`);
    expect([status, json.error.split(":")[0]]).toEqual([400, query.split("=")[0]]);
  }
});
