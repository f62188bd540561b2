import { expect, test } from "vitest";
import { spreadOf } from "../../src/metrics/spread.ts";
import { beats } from "../../src/studies/verdicts.ts";

function verdict(own, ...rivals) {
  const entries = [own, ...rivals].map((values, at) => ({ name: `${at}`, figures: { mcc: spreadOf(values) } }));
  return beats({ entries, failures: [] }, "0", "mcc", ...rivals.map((_, at) => `${at + 1}`));
}

test.each([
  ["a higher mean and most splits", [0.6, 0.6, 0.4], [0.5, 0.5, 0.5], true],
  ["one lucky split", [0.9, 0.4, 0.4], [0.5, 0.5, 0.5], false],
  ["half of the splits", [0.9, 0.4], [0.5, 0.5], false],
  ["most splits and a lower mean", [0.6, 0.6, 0.1], [0.5, 0.5, 0.5], false],
  ["a tie", [0.5, 0.5], [0.5, 0.5], false],
])("beating a rival with %s", (_, own, rival, held) => {
  expect(verdict(own, rival).held).toBe(held);
});

test("to beat several, a learner must lead each in most splits, not only the one with the best mean", () => {
  const [own, best] = [Array(3).fill(0.6), Array(3).fill(0.5)];
  expect(verdict(own, [0.1, 0.1, 0.1], best)).toEqual({ held: true, ours: "0.6000 against 0.5000, ahead in 3 of 3" });
  expect(verdict(own, best, [0.7, 0.7, 0])).toEqual({ held: false, ours: "0.6000 against 0.4667, ahead in 1 of 3" });
});
