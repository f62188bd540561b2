import { expect, test } from "vitest";
import { compareLearners, comparisonReport, evaluateModel, Random, trainModel } from "weir-ids";
import { mcNemar, tTail } from "../../src/metrics/significance.ts";
import { tableOf } from "../support/tables.ts";

const random = new Random(1);
const column = (rows, valueAt) => Array.from({ length: rows }, (_, row) => valueAt(row));

/** An attack is where two columns differ in sign, which no straight line can tell. */
function crossed(rows, noise = 0.1) {
  const [x, y] = [0, 1].map(() => column(rows, () => random.normal()));
  return tableOf({
    x,
    y,
    label: column(rows, (row) => (x[row] * y[row] < 0 !== random.float() < noise ? "dos" : "normal")),
  });
}

test("unequal folds are pooled, so that a host with three attacks does not count like one with ninety", async () => {
  // Hosts 1 and 2 send loud attacks, and host 0 sends many that look normal.
  const attacks = (row) => (row < 190 ? row >= 100 : row % 100 < 3);
  const host = (row) => (row < 190 ? 0 : Math.floor((row - 190) / 100) + 1);
  const table = tableOf({
    src_ip: column(390, (row) => `10.0.0.${host(row)}`),
    x: column(
      390,
      (row) => (attacks(row) && host(row) > 0 ? 9 : 0) + (attacks(row) && host(row) === 0 ? -9 : 0) + random.float(),
    ),
    label: column(390, (row) => (attacks(row) ? "dos" : "normal")),
  });
  const comparison = await compareLearners(table, {
    learners: "forest(trees=9)",
    split: "grouped",
    by: "src_ip",
    folds: 3,
  });
  const [{ figures, estimates }] = comparison.entries;
  expect(comparison.pooled).toBe(true);
  expect(comparison.splits.map(({ testAttacks }) => testAttacks).sort()).toEqual([3, 3, 90]);
  expect(figures.detectionRate.mean).toBeCloseTo(2 / 3);
  expect(estimates.detectionRate.value).toBeCloseTo(6 / 96);
  const shown = JSON.stringify(comparisonReport(comparison).sections[0]);
  expect([shown.includes("6.25"), shown.includes("66.67")]).toEqual([true, false]);
});

test("the paired test over folds is Nadeau and Bengio's, and tells a real gap from none", async () => {
  const learners = "forest(trees=20),logistic,forest(trees=19)";
  const { entries, best, pairedTests, pooled } = await compareLearners(crossed(600), { learners, threads: 1 });
  const valuesOf = (name) => entries.find((entry) => entry.name === name).figures.mcc.values;
  const gaps = valuesOf("logistic").map((value, fold) => value - valuesOf(best)[fold]);
  const mean = gaps.reduce((sum, gap) => sum + gap) / 5;
  const variance = gaps.reduce((sum, gap) => sum + (gap - mean) ** 2, 0) / 4;
  const [line, twin] = [true, false].map((isLine) => pairedTests.find(({ name }) => (name === "logistic") === isLine));
  expect(pooled).toBe(false);
  expect(line.p).toBeCloseTo(2 * tTail(mean / Math.sqrt(variance * (1 / 5 + 1 / 4)), 4), 8);
  expect([line.p < 0.01, twin.p > 0.05]).toEqual([true, true]);
});

test("on one split the test is McNemar's", async () => {
  const options = { learners: "knn,logistic", testShare: 0.5, threads: 1 };
  const { pairedTests } = await compareLearners(crossed(200, 0), options);
  expect(pairedTests).toMatchObject([{ name: "logistic", method: "McNemar", figure: "accuracy" }]);
  expect(pairedTests[0].p).toBeGreaterThanOrEqual(mcNemar(Math.round(-100 * pairedTests[0].difference), 0));
  expect(pairedTests[0].p).toBeLessThan(0.001);
});

test("95% intervals hold the true figures in about 95 of 100 samples", async () => {
  const model = await trainModel(crossed(500), { learner: "forest", settings: { trees: 9 } });
  const figuresOf = ({ accuracy, mcc, macroF1, rocArea }) => Object.entries({ accuracy, mcc, macroF1, rocArea });
  const truth = figuresOf(await evaluateModel(model, crossed(50_000)));
  const held = truth.map(() => 0);
  for (let sample = 0; sample < 100; sample++) {
    const { intervals } = await evaluateModel(model, crossed(200));
    truth.forEach(([name, value], at) => {
      held[at] += Number(intervals[name].low <= value && value <= intervals[name].high);
    });
  }
  expect([Math.min(...held) >= 88, Math.min(...held) < 100]).toEqual([true, true]);
});

test("recall is given only at false-alarm rates that the normal rows can show", async () => {
  const model = await trainModel(crossed(300), { learner: "forest", settings: { trees: 9 } });
  const { curves } = await evaluateModel(model, crossed(1000));
  const given = curves[0].atFalseAlarmRates.filter(({ recall }) => !Number.isNaN(recall));
  expect(given.map(({ limit }) => limit)).toEqual([0.01]);
});
