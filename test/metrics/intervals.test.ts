import { expect, test } from "vitest";
import { bootstrapIntervals, NO_INTERVAL, shareInterval } from "../../src/metrics/intervals.ts";
import { Ranking } from "../../src/metrics/ranking.ts";

const near = (low, high, digits) => ({ low: expect.closeTo(low, digits), high: expect.closeTo(high, digits) });

test("Wilson's interval equals SciPy's, and has a width when no row is in error", () => {
  expect(shareInterval(3 / 40, 40)).toEqual(near(0.025836, 0.1986423, 6));
  expect(shareInterval(0, 50)).toEqual(near(0, 0.0713476, 6));
});

test("DeLong's standard error, with ties, equals the one from every pair of rows", () => {
  const positives = [0, 0, 1, 0, 1, 0, 1, 1, 0, 1];
  const ranking = new Ranking(Float32Array.of(1, 2, 2, 3, 4, 4, 5, 6, 7, 7), (row) => positives[row] === 1);
  expect(ranking.rocArea).toBeCloseTo(0.7, 9);
  expect(ranking.rocAreaError).toBeCloseTo(0.1897367, 6);
});

test("the bootstrap of a confusion matrix agrees with resampling its rows", () => {
  const confusion = [
    [300, 20, 5],
    [15, 80, 10],
    [4, 6, 30],
  ];
  // Within 0.01 of NumPy's resampling.
  expect(bootstrapIntervals(confusion)).toEqual({ mcc: near(0.668, 0.79, 1.7), macroF1: near(0.746, 0.846, 1.7) });
  expect(
    bootstrapIntervals([
      [9, 0],
      [0, 9],
    ]).mcc,
  ).toBe(NO_INTERVAL);
});
