import { afterEach, expect, test, vi } from "vitest";
import { describeIncident, removeBlocks, toEveRecord } from "weir-ids";
import { Network } from "../../src/core/address.ts";
import { IncidentTracker } from "../../src/incidents/tracker.ts";
import { responders } from "./responder.ts";
import { block, source } from "./support.ts";

const setUp = responders();
const ATTACKER = "203.0.113.5";
const MINUTE = 60_000;
const GUESSING = { kind: "password-guessing", service: "ssh", targetPort: 22 };
const LOGGED = { ...GUESSING, target: "0.0.0.0", packets: 0, events: 8 };
afterEach(() => vi.useRealTimers());

const now = () => Date.now() * 1000;
const portsIn = (store) => store.blocks().map(({ service }) => service?.port ?? "host");
const minutesLeft = (store) => store.blocks().map(({ expires }) => (expires - Date.now()) / MINUTE);

test("a source is blocked from each service that it attacks, a scanner from the host, and a removal lifts all", async () => {
  const { other, respond, enforcer, blocked } = await setUp();
  await respond();
  expect(other.blocks()).toMatchObject([{ service: { protocol: "tcp", port: 80, target: "192.0.2.10" } }]);
  await respond({ id: "b", ...GUESSING });
  expect(portsIn(other)).toEqual([22, 80]);
  await respond({ id: "c", kind: "host-sweep", targetPort: 23 });
  expect(portsIn(other)).toEqual(["host", 22, 80]);
  expect(removeBlocks(other, [ATTACKER])).toHaveLength(3);
  await enforcer.reconcile();
  expect(blocked()).toEqual([]);
});

test.each([{ targetPort: undefined }, { protocol: 1 }])(
  "an attack on no one port (%o) blocks the host",
  async (fields) => {
    const { other, respond } = await setUp();
    await respond(fields);
    expect(portsIn(other)).toEqual(["host"]);
  },
);

test("forged traffic in a blocked source's name blocks it from nothing more", async () => {
  const { other, respond } = await setUp();
  await respond();
  const sources = [source(ATTACKER, { provedHandshake: false })];
  for (const fields of [
    { kind: "syn-flood", targetPort: 443 },
    { kind: "port-scan", targetPort: undefined },
  ]) {
    expect(await respond({ id: fields.kind, sources, ...fields })).toMatchObject({ block: [], enforced: false });
  }
  expect(portsIn(other)).toEqual([80]);
});

test("a source that moves to another port within one incident is blocked there too, and the others are not", async () => {
  const { other, respond } = await setUp();
  const incidents = [];
  const tracker = new IncidentTracker({ onIncident: (incident) => incidents.push(incident) });
  const flood = (targetPort, addresses) => {
    tracker.add({
      ...{ kind: "http-flood", family: "load", target: Network.parse("192.0.2.10"), protocol: 6, targetPort },
      ...{ start: now() - 1e6, end: now(), series: 0, conversations: 9, packets: 900 * addresses.length, bytes: 9e4 },
      ...{ score: 1, model: "test", sourceCount: addresses.length, explain: () => ({ reasons: [] }) },
      sources: addresses.map((address) => ({ address, weight: 900, provedHandshake: true, takesPart: true })),
    });
    tracker.advanceTo(now());
  };
  flood(80, [ATTACKER, "203.0.113.6"]);
  flood(443, [ATTACKER]);
  expect(incidents).toMatchObject([{ state: "open" }, { state: "update", targetPort: 80 }]);
  for (const incident of incidents) await respond(incident);
  const blocks = other.blocks().map(({ address, service }) => `${address} ${service.port}`);
  expect(blocks).toEqual([`${ATTACKER} 80`, `${ATTACKER} 443`, "203.0.113.6 80"]);
});

test("each kind has its own say on whether, for how long and from what", async () => {
  const kind = {
    "http-flood": { block: false },
    "password-guessing": { blockTime: "2d", blockScope: "host" },
    "host-sweep": { blockScope: "service" },
  };
  const { other, respond } = await setUp({ blockTime: "5m", kind });
  expect((await respond()).spared).toEqual([{ address: ATTACKER, reason: "blocking is off for http-flood" }]);
  await respond({ id: "b", ...GUESSING });
  await respond({ id: "c", kind: "host-sweep", targetPort: 23, target: "192.0.2.0/24" });
  expect([portsIn(other), minutesLeft(other)]).toEqual([
    ["host", 23],
    [2880, 5],
  ]);
});

test("in a crowd each block runs from its own source's last attempt, and an old source is not blocked again", async () => {
  const first = await setUp();
  const seen = (address, minutesAgo) => source(address, { lastSeen: now() - minutesAgo * MINUTE * 1000 });
  const old = [seen("203.0.113.1", 0), seen("203.0.113.2", 4), seen("203.0.113.3", 11)];
  expect((await first.respond({ ...GUESSING, sources: old })).block).toEqual(["203.0.113.1", "203.0.113.2"]);
  expect(minutesLeft(first.other)).toEqual([10, 6]);
  vi.advanceTimersByTime(11 * MINUTE);
  const later = { ...GUESSING, state: "update", sources: [...old, seen("203.0.113.4", 0)] };
  for (const { respond, blocked } of [first, await setUp({}, first.path)]) {
    const { block, spared } = await respond(later);
    expect([block, blocked(), spared.length]).toEqual([["203.0.113.4"], ["203.0.113.4"], 3]);
  }
  const summary = await first.respond({ ...later, state: "closed" });
  expect(summary).toMatchObject({ block: ["203.0.113.1", "203.0.113.2", "203.0.113.4"], enforced: true });
});

test("an update of a large crowd writes only the blocks that changed", async () => {
  const { store, respond, blocked } = await setUp();
  const sources = Array.from({ length: 3000 }, (_, n) => source(`10.0.${n >> 8}.${n & 255}`, { lastSeen: now() }));
  await respond({ ...GUESSING, sources });
  expect(blocked()).toHaveLength(3000);
  vi.advanceTimersByTime(5000);
  const save = vi.spyOn(store, "saveBlocks");
  await respond({ ...GUESSING, state: "update", sources: sources.with(2000, { ...sources[2000], lastSeen: now() }) });
  expect(save.mock.calls).toMatchObject([[[{ address: sources[2000].address }]]]);
});

test("each offence is blocked four times as long up to a limit, across restarts, until it is forgiven or forgotten", async () => {
  const rules = { maxBlockTime: "3h" };
  const { path, other } = await setUp(rules);
  const offend = async (minutesLater, fields = {}) => {
    vi.advanceTimersByTime(minutesLater * MINUTE);
    await (await setUp(rules, path)).respond({ id: `${Date.now()}`, ...fields });
    return minutesLeft(other);
  };
  expect(await offend(0)).toEqual([10]);
  // More of the same offence, at another service too.
  expect(await offend(9)).toEqual([10]);
  expect(await offend(1, GUESSING)).toEqual([10, 9]);
  expect([await offend(11), await offend(41, GUESSING), await offend(161)]).toEqual([[40], [160], [180]]);
  removeBlocks(other, [ATTACKER]);
  expect([await offend(11, GUESSING), await offend(11)]).toEqual([[10], [40]]);
  expect(await offend(8 * 1440)).toEqual([10]);
});

test("what a source did before an operator's removal never blocks it again", async () => {
  const { other, respond } = await setUp({ blockTime: "1h" });
  const sources = [source(ATTACKER, { lastSeen: now() })];
  await respond({ sources });
  vi.advanceTimersByTime(1000);
  removeBlocks(other, [ATTACKER]);
  vi.advanceTimersByTime(11 * MINUTE);
  expect(await respond({ id: "b", sources, ...GUESSING })).toMatchObject({ block: [], enforced: false });
});

test("a logged source is blocked from the ports that the host really uses, or else from the whole host", async () => {
  const { other, host, respond } = await setUp();
  host.ports = [2200, 2222];
  await respond(LOGGED);
  await respond({ ...LOGGED, state: "update" });
  expect([portsIn(other), host.findLogged.mock.calls]).toEqual([[2200, 2222], [["ssh", [ATTACKER]]]]);
  host.ports = [];
  await respond({ ...LOGGED, id: "b", sources: [source("203.0.113.6")] });
  expect(portsIn(other)).toEqual([2200, 2222, "host"]);
});

test("a log that goes on in spite of a block widens it, and if that fails too no block is claimed", async () => {
  const { other, host, respond } = await setUp();
  host.ports = [80];
  const after = (seconds, fields) => {
    vi.advanceTimersByTime(seconds * 1000);
    return respond({ ...LOGGED, sources: [source(ATTACKER, { lastSeen: now(), lastLogged: now(), ...fields })] });
  };
  await after(0);
  const { sources } = (await after(3)).incident;
  // Retries that a capture sees are no sign of a way past.
  await after(60, { lastLogged: sources[0].lastLogged });
  expect(portsIn(other)).toEqual([80]);
  expect(await after(1)).toMatchObject({ block: [ATTACKER], enforced: true, news: [ATTACKER] });
  expect(portsIn(other)).toEqual(["host", 80]);
  expect(await after(60)).toMatchObject({
    block: [],
    enforced: false,
    spared: [{ reason: expect.stringContaining("another way") }],
  });
});

test("a mail server may log for a minute after a block before the block widens", async () => {
  const { other, host, respond } = await setUp();
  host.ports = [143];
  const after = (seconds) => {
    vi.advanceTimersByTime(seconds * 1000);
    const sources = [source(ATTACKER, { lastSeen: now(), lastLogged: now() })];
    return respond({ ...LOGGED, service: "imap", targetPort: undefined, sources });
  };
  await after(0);
  await after(50);
  expect(portsIn(other)).toEqual([143]);
  await after(15);
  expect(portsIn(other)).toEqual(["host", 143]);
});

test("a client behind a proxy is not reported as blocked, even if its own address is", async () => {
  const { other, respond } = await setUp();
  other.saveBlocks([block(ATTACKER, { origin: "manual" })]);
  const sources = [source(ATTACKER, { doubt: "it comes through a proxy" })];
  expect(await respond({ ...LOGGED, sources })).toMatchObject({ block: [], enforced: false });
});

test("the grounds of a block and the doubt that spares a source reach every output", async () => {
  const { other, host, respond } = await setUp();
  host.ports = [2222];
  const [grounds, doubt] = ["8 failed logins and no success", "it has logged in before"];
  const sources = [source(ATTACKER, { grounds }), source("203.0.113.6", { doubt }), source("192.0.2.1", { grounds })];
  const report = await respond({ ...LOGGED, sources });
  const spared = [`203.0.113.6: ${doubt}`, "192.0.2.1: a gateway of this host"];
  expect(other.blocks()).toMatchObject([{ reason: `SSH guessing against this server: ${grounds}` }]);
  expect(toEveRecord(report).alert.metadata).toMatchObject({
    ...{ block: [ATTACKER], grounds: [`${ATTACKER}: ${grounds}`], spared },
    blocked_from: [`${ATTACKER}: TCP port 2222`],
  });
  const { target, details } = describeIncident(report);
  expect({ target, ...Object.fromEntries(details) }).toMatchObject({
    ...{ target: "this server", Blocked: [ATTACKER], Grounds: [`${ATTACKER}: ${grounds}`] },
    ...{ "Kept from": [`${ATTACKER}: TCP port 2222, for 10 min`], "Not blocked": spared },
  });
});
