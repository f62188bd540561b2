import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { leadingEigenpairs } from "../../../src/learn/kernel/eigen.ts";

const spectrum = (valueAt) => Array.from({ length: 500 }, (_, at) => valueAt(at));

test.each([
  ["falling", spectrum((at) => 1 / (at + 1))],
  ["repeated", spectrum((at) => 1 / ((at >> 1) + 1))],
  ["few distinct", spectrum((at) => (at < 5 ? 2 : 0))],
])("finds the leading pairs of a matrix with %s eigenvalues", async (_, values) => {
  const multiply = (vector) => vector.map((entry, at) => entry * values[at]);
  const pairs = await leadingEigenpairs(multiply, values.length, 8, new Random(1), async () => {});
  expect(pairs.map(({ value }) => value)).toEqual(values.slice(0, 8).map((value) => expect.closeTo(value, 6)));
  for (const { value, vector } of pairs) {
    expect(Math.hypot(...vector)).toBeCloseTo(1, 6);
    expect(Math.hypot(...multiply(vector).map((entry, at) => entry - value * vector[at]))).toBeLessThan(1e-5);
  }
});
