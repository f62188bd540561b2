import { expect, test } from "vitest";
import { decideBlocks, namedProtections } from "weir-ids";
import { Network } from "../../src/core/address.ts";
import { Random } from "../../src/core/random.ts";
import { protectionFinder } from "../../src/respond/blocking/protections.ts";
import { incident, source } from "./support.ts";

const decide = (sources, named = {}, policy = {}) =>
  decideBlocks(incident({ sources }), { protections: namedProtections(named), ...policy });

test("a source that took part and proved its address is blocked, and a bystander is not even named", () => {
  const sources = [source("203.0.113.5"), source("203.0.113.6", { takesPart: false })];
  expect(decide(sources)).toEqual({ block: ["203.0.113.5"], spared: [] });
});

test.each([
  ["possibly forged", source("203.0.113.5", { provedHandshake: false }), {}],
  ["allow list", source("203.0.113.5"), { allow: ["203.0.113.0/24"] }],
  ["allow list", source("203.0.113.5"), { allow: ["::ffff:203.0.113.5"] }],
  ["allow list", source("2001:db8:1:2::/64"), { allow: ["2001:db8::/32"] }],
  ["allow list", source("2001:db8::5"), { allow: ["2001:DB8:0::5"] }],
  ["configured proxy", source("203.0.113.5"), { proxies: ["203.0.113.5"] }],
  ["like a proxy", source("203.0.113.5", { ordinaryShare: 0.95 }), {}],
  ["loopback", source("127.0.0.1"), {}],
  ["link-local", source("fe80::1"), {}],
])("spared: %s", (reason, spared, named) => {
  expect(decide([spared], named)).toEqual({
    block: [],
    spared: [{ address: spared.address, reason: expect.stringContaining(reason) }],
  });
});

test("traffic that is only unusual is never blocked", () => {
  const unusual = incident({ kind: "anomaly", sources: [source("203.0.113.5")] });
  expect(decideBlocks(unusual, { protections: [], blockUnproven: true }).block).toEqual([]);
  expect(decideBlocks(unusual, { protections: [], standing: () => "blocked" }).block).toEqual([]);
});

test("an ordinary customer who turns attacker is blocked", () => {
  expect(decide([source("203.0.113.5", { ordinaryShare: 0.2 })]).block).toEqual(["203.0.113.5"]);
});

test("IPv6 sources are blocked once per /64, even one that holds an allowed address", () => {
  const sources = ["2001:db8::1", "2001:db8::2", "2001:db8:0:1::/64"].map((address) => source(address));
  expect(decide(sources, { allow: ["2001:db8:0:1::9"] }).block).toEqual(["2001:db8::/64", "2001:db8:0:1::/64"]);
});

test("an unproven source is blocked on request or if it is blocked already, but never if it is allowed", () => {
  const sources = [source("203.0.113.5", { provedHandshake: false })];
  for (const policy of [{ blockUnproven: true }, { standing: () => "blocked" }]) {
    expect(decide(sources, {}, policy).block).toEqual(["203.0.113.5"]);
    expect(decide(sources, { allow: ["0.0.0.0/0"] }, policy).block).toEqual([]);
  }
});

test("a source that is blocked already is not taken for a proxy", () => {
  const sources = [source("203.0.113.5", { ordinaryShare: 1 })];
  expect(decide(sources, {}, { standing: () => "blocked" }).block).toEqual(["203.0.113.5"]);
});

test("behind a NAT64 translator one IPv4 client is blocked, and never the /64 that holds them all", () => {
  const sources = ["64:ff9b::cb00:7105", "64:ff9b::/64"].map((address) => source(address));
  expect(decide(sources)).toEqual({
    block: ["64:ff9b::cb00:7105"],
    spared: [{ address: "64:ff9b::/64", reason: expect.stringContaining("NAT64") }],
  });
});

test("among many protections of every width, one is found just when it covers the whole range", () => {
  const random = new Random(1);
  const range = () =>
    Network.parse(
      random.below(2)
        ? `10.${random.below(4) << 6}.${random.below(256)}.0/${10 + random.below(23)}`
        : `${random.pick(["0", "2001"])}:${random.pick(["0", "a00", "a40"])}:${random.below(4)}::/${20 + random.below(40)}`,
    );
  const outcomes = new Set();
  for (let round = 0; round < 2000; round++) {
    const [protections, asked] = [Array.from({ length: 8 }, () => ({ network: range() })), range()];
    const covered = protections.some(
      ({ network }) => network.prefixBits <= asked.prefixBits && network.contains(asked.words),
    );
    expect(protectionFinder(protections)(asked) !== undefined).toBe(covered);
    outcomes.add(covered);
  }
  expect(outcomes.size).toBe(2);
});
