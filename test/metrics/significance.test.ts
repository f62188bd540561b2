import { expect, test } from "vitest";
import { holm, mcNemar, tReach, tTail } from "../../src/metrics/significance.ts";

// The expected values are SciPy's.
test.each([
  [2, 1, 0.2951672353],
  [2, 2, 0.1835034191],
  [0.5, 3, 0.6514479648],
  [-3, 4, 0.0399419681],
  [2.2, 9, 0.0553405728],
  [1, 98, 0.3197732875],
])("t = %d with %i degrees of freedom has p = %d", (t, freedom, p) => {
  expect(tTail(t, freedom)).toBeCloseTo(p, 9);
});

test("the reach of a 95% interval", () => {
  expect([1, 4, 9].map(tReach)).toEqual([12.7062047, 2.7764451, 2.2621572].map((t) => expect.closeTo(t, 6)));
});

test("McNemar's exact test, also where 2 to the power of the rows overflows", () => {
  expect(mcNemar(3, 12)).toBeCloseTo(0.03515625, 9);
  expect(mcNemar(1000, 900)).toBeCloseTo(0.0231088451, 9);
  expect([mcNemar(5, 5), mcNemar(0, 0)]).toEqual([1, 1]);
});

test("Holm's correction never lets a larger p overtake a smaller one", () => {
  expect(holm([0.04, Number.NaN, 0.01, 0.03])).toEqual([0.06, Number.NaN, 0.03, 0.06]);
});
