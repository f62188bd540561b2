import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { fisherScores } from "../../../src/learn/selection/fisher.ts";
import { discretise, symmetricUncertainty } from "../../../src/learn/selection/information.ts";
import { SELECTION_METHODS } from "../../../src/learn/selection/methods.ts";
import { selectFeatures } from "../../../src/learn/selection/select.ts";
import { scratchFolder, weir } from "../../support/weir.ts";
import { randomSet, trainingSet } from "../trees/support.ts";
import reference from "./fixtures/scores.json";

const file = scratchFolder();
const CONTEXT = { seed: 1, threads: 1 };
const near = (values) => values.map((value) => expect.closeTo(value, 9));
const variable = (codes) => ({ codes: Int32Array.from(codes), size: Math.max(...codes) + 1 });

/** Features 1 and 3 each give away half the attacks, 4 repeats 1, and 0 and 2 are noise. */
function attackRow(random) {
  const kind = random.below(4);
  const size = random.float() + (kind === 0 ? 5 : 0);
  const rate = random.float() + (kind === 1 ? 5 : 0);
  return [random.normal(), size, random.normal(), rate, 2 * size, Number(kind < 2)];
}
const ATTACKS = randomSet(800, 1, attackRow);

test("Fisher scores and symmetric uncertainty agree with scikit-learn", () => {
  const { labels, columns } = reference;
  const data = trainingSet(labels.map((label, row) => [...columns.map((column) => column[row]), label]));
  expect(fisherScores(data)).toEqual(near(reference.fisher));
  expect(columns.map((column) => symmetricUncertainty(variable(column), variable(labels)))).toEqual(
    near(reference.uncertainty),
  );
});

test("Fisher scores of missing, constant, perfect and category features match those worked out by hand", () => {
  const rows = [
    [0, 0.1, 0, 0, 0],
    [2, 0.1, 0, 2, 0],
    [4, 0.1, 1, 1, 1],
    [6, 0.1, 1, 1, 1],
    [Number.NaN, 0.1, 1, Number.NaN, 1],
  ];
  expect(fisherScores(trainingSet(rows, [0, 0, 0, 3]))).toEqual([16 / 4, 0, 1e12, 1.5 / 1]);
});

test("the MDL rule keeps a cut only when it pays for itself", () => {
  const cut = (labels) => [...discretise(Uint8Array.from(labels.keys()), variable(labels)).codes];
  // Gains 4 bits and costs log2(3) + log2(7) - 2 = 2.39.
  expect(cut([0, 0, 1, 1])).toEqual([0, 0, 1, 1]);
  // Gains 1.25 bits and costs log2(3) + log2(7) - 2 + 1.84 = 4.23.
  expect(cut([0, 1, 0, 1])).toEqual([0, 0, 0, 0]);
  const bands = [0, 1, 0].flatMap((label) => new Array(30).fill(label));
  expect(cut(bands)).toEqual([0, 1, 2].flatMap((code) => new Array(30).fill(code)));
});

test("a tolerance for redundancy keeps a feature that mostly repeats another, within the share allowed", async () => {
  // Feature 1 tells the classes that feature 0 confuses, and otherwise repeats it. Feature 2 is an exact copy.
  const data = randomSet(
    2000,
    1,
    (random) => {
      const [kind, rare] = [random.below(8), random.float() < 0.05];
      return [kind, rare ? 8 + (kind % 2) : kind, kind, rare ? 2 : kind % 2];
    },
    [8, 10, 8],
  );
  const kept = async (settings) => (await selectFeatures(data, `fcbf(${settings})`, CONTEXT)).selected.length;
  expect([await kept("redundancy=0"), await kept("redundancy=1"), await kept("redundancy=1 keep=0.4")]).toEqual([
    1, 2, 1,
  ]);
});

test.each(SELECTION_METHODS)("%s keeps both signals and no noise", async (method) => {
  const { selected, ranking, scores } = await selectFeatures(ATTACKS, method, CONTEXT);
  expect(selected.filter((feature) => feature !== 1 && feature !== 4)).toEqual([3]);
  expect(selected.length).toBeGreaterThan(1);
  expect(ranking.map((feature) => scores[feature])).toEqual(scores.toSorted((a, b) => b - a));
});

test.each(SELECTION_METHODS)("%s keeps a feature however little there is to learn", async (method) => {
  const useless = trainingSet([
    [1, Number.NaN, 0],
    [1, Number.NaN, 1],
  ]);
  expect((await selectFeatures(useless, method, CONTEXT)).selected).toEqual([0]);
});

test("Fisher-FCBF drops a repeated feature and gives the paper's curves", async () => {
  const result = await selectFeatures(ATTACKS, "fisher-fcbf", CONTEXT, { curves: true, count: 3 });
  expect(result.selected).toEqual([1, 3]);
  expect(result.redundant).toEqual([{ feature: 4, coveredBy: 1, uncertainty: expect.closeTo(1, 9) }]);
  expect(result.alone[0].missRate).toBeCloseTo(0.5, 0.5);
  expect(result.deltas.at(0)).toMatchObject({ delta: 0, features: 2, accuracy: 1 });
  expect(result.deltas.at(-1).features).toBe(1);
});

test("room that Fisher's prefix leaves goes to the relevant features after it, but not under the paper's rule", async () => {
  const data = randomSet(600, 1, (random) => {
    const label = random.below(2);
    return [9 * label + random.float(), ...[1, 0, 0].map((shift) => shift * label + random.normal()), label];
  });
  const kept = async (method) => (await selectFeatures(data, method, CONTEXT)).selected;
  expect([await kept("fisher-fcbf"), await kept("fisher-fcbf(redundancy=0)")]).toEqual([[0, 1], [0]]);
});

test("the prefix search scores detection less false alarms, and tolerance trades it for fewer features", async () => {
  const { curve, selected } = await selectFeatures(ATTACKS, "fisher", CONTEXT, { tolerance: 0.7 });
  expect(curve.map((point) => point.features)).toEqual([1, 2, 3, 4, 5]);
  expect(curve.map((point) => point.informedness)).toEqual(near(curve.map((p) => 1 - p.missRate - p.falseAlarmRate)));
  expect(curve.find((point) => point.informedness === 1).peak).toBe(true);
  expect(selected).toHaveLength(1);
});

test("trials shared among threads give the same curve", async () => {
  const noisy = randomSet(1500, 2, (random) => [
    ...Array.from({ length: 20 }, () => random.normal()),
    ...attackRow(random),
  ]);
  const on = (threads) => selectFeatures(noisy, "fisher", { seed: 1, threads });
  expect(await on(2)).toEqual(await on(1));
});

test("weir select names the columns, and explains a wrong call", () => {
  const random = new Random(1);
  const rows = Array.from({ length: 300 }, () => attackRow(random));
  writeFileSync(file("t.csv"), ["noise,size,hum,rate,twice,label", ...rows].join("\n"));
  const select = (...flags) => weir(["select", file("t.csv"), "--method", ...flags]);
  expect(JSON.parse(select("fcbf", "--json").stdout).selectedColumns).toEqual(["size", "rate"]);
  expect(select("fcbf").stdout).toMatch(/twice .* no, covered by size[\s\S]*Kept 2 of 5/);
  expect(select("chi2")).toMatchObject({ status: 2, stderr: expect.stringContaining("fisher-fcbf") });
  expect(select("forest", "--set", "delta=1")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no setting"),
  });
});
