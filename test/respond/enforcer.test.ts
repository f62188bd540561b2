import { afterEach, expect, test, vi } from "vitest";
import { removeBlocks } from "weir-ids";
import { Nftables } from "../../src/respond/blocking/nftables.ts";
import { responders } from "./responder.ts";
import { block, source } from "./support.ts";

const setUp = responders();
const ATTACKER = "203.0.113.5";
afterEach(() => vi.useRealTimers());

test("unit tests cannot reach a real firewall", async () => {
  expect(process.env.WEIR_NFT).toBe("nft-is-not-for-unit-tests");
  await expect(new Nftables().apply({ blocked: new Map(), spared: [] })).rejects.toThrow(/install the nftables/);
});

test("blocking goes on after the clock is set back", async () => {
  const { respond } = await setUp();
  vi.setSystemTime(Date.now() - 3_600_000);
  expect(await respond()).toMatchObject({ block: [ATTACKER], enforced: true });
});

test("a block is stored and enforced, and extended while its source attacks without new handshakes", async () => {
  const { other, firewall, respond } = await setUp();
  const created = Date.now();
  expect(await respond()).toMatchObject({ block: [ATTACKER], enforced: true });
  vi.advanceTimersByTime(500_000);
  await respond({ id: "b", kind: "syn-flood", sources: [source(ATTACKER, { provedHandshake: false })] });
  const expires = created + 1_100_000;
  expect([...firewall.blocked.values()]).toMatchObject([{ expires }]);
  expect(other.blocks()).toMatchObject([{ address: ATTACKER, created, expires }]);
});

test("an operator's longer block is not shortened", async () => {
  const { other, enforcer, respond } = await setUp({ blockScope: "host" });
  const manual = block(ATTACKER, { origin: "manual", expires: Date.now() + 86_400_000 });
  other.saveBlocks([manual]);
  await enforcer.reconcile();
  await respond();
  await enforcer.adopt("detector", []);
  expect(other.blocks()).toEqual([manual]);
});

test("a block is released by the origin that asked for it", async () => {
  const { enforcer, blocked } = await setUp();
  await enforcer.adopt("elsewhere", [block(ATTACKER), block("192.0.2.1")]);
  expect(blocked()).toEqual([ATTACKER]);
  await enforcer.adopt("elsewhere", []);
  expect(blocked()).toEqual([]);
});

test("an undone block stays undone for its incident, even if an update crosses with the undo", async () => {
  const { other, blocked, respond } = await setUp();
  await respond();
  vi.advanceTimersByTime(5000);
  removeBlocks(other, [ATTACKER]);
  await respond({ state: "update" });
  expect(blocked()).toEqual([]);
  vi.advanceTimersByTime(700_000);
  expect(await respond({ state: "update" })).toMatchObject({ block: [], enforced: false });
  expect(await respond({ id: "another" })).toMatchObject({ block: [ATTACKER], enforced: true });
  expect(other.blocks()).toHaveLength(1);
});

test("a new allow list ends an existing block", async () => {
  const { other, blocked, protections, enforcer, respond } = await setUp();
  await respond();
  protections.replaceNamed({ allow: ["203.0.113.0/24"] });
  await enforcer.reconcile();
  await enforcer.stop();
  expect([blocked(), other.blocks()]).toEqual([[], []]);
});

test("old traffic blocks nobody", async () => {
  const { blocked, respond, notices } = await setUp();
  expect(await respond({ end: (Date.now() - performance.now() - 1000) * 1000 })).toMatchObject({
    block: [ATTACKER],
    enforced: false,
  });
  expect([blocked(), notices]).toEqual([[], [expect.stringContaining("never changes the firewall")]]);
});

test("a block that the firewall refused is not reported as made, and is tried again", async () => {
  const { firewall, blocked, enforcer, respond } = await setUp();
  firewall.broken = true;
  expect(await respond()).toMatchObject({ enforced: false });
  firewall.broken = false;
  await enforcer.reconcile();
  expect(blocked()).toEqual([ATTACKER]);
});

test("unusable rows in the store never reach the firewall", async () => {
  const { other, blocked, enforcer, notices } = await setUp();
  other.saveBlocks(["0.0.0.0/0", "1.2.3.4 }; list ruleset", "192.0.2.1", ATTACKER].map((address) => block(address)));
  const services = [
    { protocol: "tcp", port: "22 }; list ruleset" },
    { protocol: "tcp", port: 70_000 },
    { protocol: "ct", port: 22 },
    { protocol: "tcp", port: 22, target: "1.2.3.4 }; list ruleset" },
    { protocol: "tcp", port: 22, target: "2001:db8::1" },
  ];
  other.saveBlocks(services.map((service) => block("203.0.113.6", { service })));
  await enforcer.reconcile();
  expect(blocked()).toEqual([ATTACKER]);
  expect(notices).toHaveLength(3 + services.length);
});

test("past 50,000 blocks the one nearest its end gives way, but not an operator's", async () => {
  const { other, firewall, enforcer, respond } = await setUp({ blockScope: "host" });
  const many = Array.from({ length: 49_999 }, (_, n) =>
    block(`10.0.${n >> 8}.${n & 255}`, { expires: Date.now() + 9000 + n }),
  );
  other.saveBlocks([...many, block("10.9.9.9", { origin: "manual", expires: Date.now() + 1000 })]);
  await respond();
  expect(firewall.blocked.size).toBe(50_000);
  expect([ATTACKER, "10.9.9.9", "10.0.0.0"].map((address) => firewall.blocked.has(address))).toEqual([
    true,
    true,
    false,
  ]);
  expect(enforcer.counters).toMatchObject({ activeBlocks: 50_000, evictedBlocks: 1 });
});

test("open connections are closed for a new block, and not for one that is extended", async () => {
  const { firewall, enforcer, respond } = await setUp();
  await respond();
  vi.advanceTimersByTime(5000);
  await respond({ state: "update", sources: [source(ATTACKER), source("203.0.113.6")] });
  await enforcer.stop();
  expect(firewall.disconnected).toEqual([ATTACKER, "203.0.113.6"]);
});
