import fc from "fast-check";
import { expect, test } from "vitest";
import { FlowIndex } from "../../src/traffic/flow-index.ts";

const CAPACITY = 16;
const end = fc.record({ host: fc.nat(3), port: fc.nat(2) });

function keyOf(from, to) {
  const addresses = Int32Array.of(0, 0, 0xffff, from.host, 0, 0, 0xffff, to.host);
  return { addresses, sourcePort: from.port, destinationPort: to.port, protocol: 6 };
}

test("the index agrees with a map through any run of look-ups, insertions and evictions", () => {
  const property = fc.property(fc.array(fc.tuple(end, end, fc.nat(CAPACITY - 1)), { minLength: 100 }), (steps) => {
    const index = new FlowIndex(CAPACITY);
    const held = new Array(CAPACITY);
    for (const [from, to, victim] of steps) {
      const [forward, backward] = [JSON.stringify([from, to]), JSON.stringify([to, from])];
      const slot = held.findIndex((name) => name === forward || name === backward);
      expect(index.find(keyOf(from, to))).toBe(slot);
      if (slot >= 0) {
        expect(index.reversed).toBe(held[slot] !== forward);
        continue;
      }
      if (held[victim]) index.remove(victim);
      index.insert(victim, keyOf(from, to));
      held[victim] = forward;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a removed flow is not found, however lately it was, and its key stays readable", () => {
  const index = new FlowIndex(CAPACITY);
  const key = keyOf({ host: 1, port: 50_000 }, { host: -2, port: 443 });
  index.find(key);
  index.insert(3, key);
  expect(index.find(key)).toBe(3);
  const keys = index.keys.slice();
  index.remove(3);
  expect([index.find(key), index.keys]).toEqual([-1, keys]);
});
