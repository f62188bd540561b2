import fc from "fast-check";
import { expect, test } from "vitest";
import { BoundedMap } from "../../src/core/bounded-map.ts";

test("a bounded map holds the keys that were set last, and counts the others", () => {
  const check = (keys) => {
    const gone = [];
    const map = new BoundedMap(5, (_, key) => gone.push(key));
    for (const key of keys) map.set(key, key);
    expect([...map.keys()]).toEqual([...new Set(keys.toReversed())].slice(0, 5).reverse());
    expect(map.evicted).toBe(gone.length);
  };
  fc.assert(fc.property(fc.array(fc.nat(20), { maxLength: 3000, size: "max" }), check), { seed: 3, numRuns: 30 });
});
