import { createHash } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import {
  decodeModel,
  encodeModel,
  featureRows,
  fitPipeline,
  learnerNames,
  loadLearner,
  Random,
  Ranking,
  resolveSettings,
  scoreProbabilities,
  trainingColumns,
  trainingRows,
} from "weir-ids";
import { explainerOf } from "../../src/model/predict-in-steps.ts";
import { restorePredictor, storePredictor } from "../../src/model/stored-predictor.ts";
import { threeClasses, trainingSet } from "../support/training-sets.ts";

/** Any learner that has one of these settings gets it, to keep the suite quick. */
const SMALL = { trees: 12, rounds: 20, epochs: 30, batch: 16 };
const SMALL_STACK = { base: "forest(trees=6),boosting(rounds=8)", final: "boosting(form=classic rounds=20)", folds: 3 };
const VARIANTS = [
  ...["classic", "xgboost", "lightgbm"].map((form) => ({ learner: "boosting", settings: { form } })),
  { learner: "fused-forest", settings: { ranker: "boosting" } },
  { learner: "svm", settings: { kernel: "linear" } },
  {
    learner: "stacking",
    settings: { refit: true, base: "extra-trees(trees=6 depth=2|8),forest(trees=4 select=fcbf)" },
  },
  ...["fisher", "fcbf", "fisher-fcbf", "forest", "boosting"].map((select) => ({ learner: "forest", select })),
  { learner: "forest", kernelPca: 4 },
  { learner: "boosting", balance: "weights" },
  { learner: "forest", balance: "oversample" },
];

async function subject(options, sizes = SMALL) {
  const { parameters, anomalies } = await loadLearner(options.learner);
  const small = Object.entries({ ...sizes, ...(options.learner === "stacking" && SMALL_STACK) });
  const settings = { ...Object.fromEntries(small.filter(([name]) => name in parameters)), ...options.settings };
  return [JSON.stringify(options).replace(/["{}]|learner":/g, ""), { ...options, settings }, anomalies];
}

const subjects = await Promise.all(
  [...learnerNames().map((learner) => ({ learner })), ...VARIANTS].map((options) => subject(options)),
);
const train = threeClasses(150, 1);
const unseen = threeClasses(90, 2);
const shape = { featureCount: 5, classCount: 3 };
const classAccuracy = (predictor, data = unseen) => scoreProbabilities(data, predictor.predict(data.features)).accuracy;

function rocArea(predictor, data = unseen) {
  const probabilities = predictor.predict(data.features);
  const scores = Float32Array.from(data.labels, (_, row) => -probabilities[3 * row]);
  return new Ranking(scores, (row) => data.labels[row] !== 0).rocArea;
}

const rowsWhere = (data, keep) => trainingRows(data, [...data.labels.keys()].filter(keep));
const withColumns = (data, change) => ({
  ...data,
  features: { ...data.features, columns: data.features.columns.map(change) },
});

function expectProbabilities(predictor, features, classCount = 3) {
  const probabilities = predictor.predict(features);
  expect(probabilities.length).toBe(features.rows * classCount);
  expect(probabilities.filter((value) => !(value >= 0 && value <= 1.0001))).toHaveLength(0);
  for (let start = 0; start < probabilities.length; start += classCount) {
    expect(probabilities.subarray(start, start + classCount).reduce((sum, value) => sum + value)).toBeCloseTo(1, 3);
  }
}

/** Every place in a stored state, as its holder and key. Of a long array, only a few. */
function places(holder, random) {
  if (typeof holder !== "object" || holder === null) return [];
  const keys = holder.length > 4 ? [0, random.below(holder.length), holder.length - 1] : Object.keys(holder);
  return keys.flatMap((key) => [[holder, key], ...places(holder[key], random)]);
}

function damaged(stored, random) {
  const copy = deepCopy(stored);
  const [holder, key] = random.pick(places(copy, random));
  const shortened = holder[key]?.slice?.(0, -1);
  holder[key] = random.pick([-1, 0, 1, 0.5, 255, 2 ** 31 - 1, Number.NaN, null, "x", [], shortened, shortened]);
  return copy;
}

/** `structuredClone` would share, not copy, arrays in shared memory. */
function deepCopy(value) {
  if (ArrayBuffer.isView(value)) return value.slice();
  if (Array.isArray(value)) return value.map(deepCopy);
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, deepCopy(item)]));
}

test.each(learnerNames())("%s describes itself and accepts its own defaults", async (name) => {
  const learner = await loadLearner(name);
  const defaults = resolveSettings(learner);
  expect(learner.name).toBe(name);
  expect(Object.values(learner.parameters).filter((parameter) => !parameter.help)).toEqual([]);
  expect(resolveSettings(learner, defaults)).toEqual(defaults);
});

describe.each(subjects)("%s", (_, options, anomalies) => {
  // A learner that sees only normal rows cannot name attacks, so it is judged by how it ranks them.
  const accuracy = anomalies === "only" ? rocArea : classAccuracy;
  const fitOn = (data, extra = {}) => fitPipeline(data, { ...options, threads: 1, ...extra });
  let fitted = null;
  beforeAll(async () => {
    fitted = await fitOn(train);
  });

  test("learns, and gives probabilities", () => {
    expectProbabilities(fitted, unseen.features);
    expect(accuracy(fitted)).toBeGreaterThan(0.85);
  });

  test("gives the same model on one thread and on three, and leaves its input alone", async () => {
    const data = threeClasses(150, 1);
    const again = await fitOn(data, { threads: 3 });
    again.predict(data.features);
    expect(deepCopy(storePredictor(again))).toEqual(deepCopy(storePredictor(fitted)));
    expect(data).toEqual(threeClasses(150, 1));
  });

  test("predicts a row alike alone and in a batch, and hands over the result", () => {
    const whole = fitted.predict(unseen.features);
    for (const row of [0, 41, 89]) {
      const alone = fitted.predict(featureRows(unseen.features, [row]));
      expect([...alone]).toEqual([...whole.subarray(3 * row, 3 * row + 3)].map((value) => expect.closeTo(value, 4)));
    }
    const expected = whole.slice();
    whole.fill(7);
    expect(fitted.predict(unseen.features)).toEqual(expected);
    expect(fitted.predict(featureRows(unseen.features, []))).toHaveLength(0);
  });

  test("explains a row by parts that add up to its score, with the most for the columns that matter", () => {
    const part = fitted.supervised ?? fitted;
    const { unit, explain } = explainerOf(part, 3, 4);
    const features = featureRows(unseen.features, [0, 1, 2, 3, 4, 5]);
    const [values, probabilities] = [explain(features, 0), part.predict(features)];
    for (let row = 0; row < features.rows; row++) {
      const scoreOf = (parts) => parts.subarray(6 * row, 6 * row + 6).reduce((sum, part) => sum + part);
      const odds = unit === "raw score" ? [1, 2].map((label) => Math.exp(scoreOf(explain(features, label)))) : [1];
      const share = 1 / (1 + odds.reduce((sum, other) => sum + other) * Math.exp(-scoreOf(values)));
      expect(unit === "probability" ? scoreOf(values) : share).toBeCloseTo(probabilities[3 * row], 3);
    }
    const weightOf = (feature) => values.reduce((sum, part, at) => sum + (at % 6 === feature) * Math.abs(part), 0);
    expect(weightOf(0) + weightOf(1)).toBeGreaterThan(weightOf(3) + weightOf(4));
  });

  test("predicts the same after a trip through a model file", async () => {
    const columns = train.features.categoryCounts.map((count, at) => ({
      name: `x${at}`,
      categories: count > 0 ? ["a", "b", "c", "d"].slice(0, count) : undefined,
    }));
    const provenance = { learner: options.learner, settings: {}, seed: 1, rows: 150, sources: [] };
    const model = { columns, classes: ["a", "b", "c"], predictor: fitted, provenance, attachments: {} };
    const { predictor } = await decodeModel(encodeModel(model));
    expect(predictor.predict(unseen.features)).toEqual(fitted.predict(unseen.features));
    expect(predictor.importances).toEqual(fitted.importances);
    if (predictor.importances) {
      expect(predictor.importances).toHaveLength(5);
      expect(predictor.importances.reduce((sum, share) => sum + share)).toBeCloseTo(1, 3);
    }
  });

  test("predicts for missing values, unseen categories and extreme values", () => {
    const noCategory = withColumns(unseen, (column, at) => (at === 4 ? column.map(() => Number.NaN) : column));
    expect(accuracy(fitted, noCategory)).toBeGreaterThan(0.8);
    expectProbabilities(fitted, withColumns(unseen, (column) => column.map(() => Number.NaN)).features);
    const extreme = (column, at) => (at === 2 || at === 4 ? column : column.map((_, row) => (row % 2 ? 3e38 : -3e38)));
    expectProbabilities(fitted, withColumns(unseen, extreme).features);
  });

  test("learns despite missing values and an empty column", async () => {
    const gaps = (column, at) => column.map((value, row) => (at === 3 || (row + at) % 11 === 0 ? Number.NaN : value));
    // A value where normal rows never had one is an anomaly.
    const tested = anomalies ? withColumns(unseen, gaps) : unseen;
    expect(accuracy(await fitOn(withColumns(train, gaps)), tested)).toBeGreaterThan(0.8);
  });

  test("never predicts a class that had no rows", async () => {
    const predictor = await fitOn(rowsWhere(train, (row) => train.labels[row] !== 1));
    expectProbabilities(predictor, unseen.features);
    const { perClass } = scoreProbabilities(unseen, predictor.predict(unseen.features));
    expect(perClass[1].predicted).toBe(0);
    expect(Math.min(perClass[0].recall, perClass[2].recall)).toBeGreaterThanOrEqual(0.8);
  });

  test("follows the weights where rows disagree", async () => {
    // Each row comes twice, once with a wrong label that weighs next to nothing, or nothing.
    const twice = trainingRows(train, [...train.labels.keys(), ...train.labels.keys()]);
    const labels = twice.labels.map((label, row) => (row < 150 ? (label + 1) % 3 : label));
    const weights = Float32Array.from(labels, (_, row) => (row < 150 ? (row % 2) * 0.02 : 1));
    expect(accuracy(await fitOn({ ...twice, labels, weights }))).toBeGreaterThan(0.8);
  });

  test.each([
    ["one row", rowsWhere(train, (row) => row === 1)],
    ["one class", rowsWhere(train, (row) => row < 30 && train.labels[row] === 2)],
    ["one row of each class", rowsWhere(train, (row) => row < 3)],
    ["one feature", trainingColumns(threeClasses(30, 1), [0])],
    ["only constant features", trainingSet([Array(9).fill(5), Array(9).fill(0)], [0, 0, 0, 0, 0, 0, 1, 1, 2])],
    [
      "two classes, neither normal",
      trainingSet([[1, 2, 8, 9]], [0, 0, 1, 1], { classCount: 2, normalClass: undefined }),
    ],
  ])("fits %s, and the result can be stored", async (_, data) => {
    if (anomalies && !data.labels.includes(data.normalClass)) {
      await expect(fitOn(data)).rejects.toThrow("learns from normal rows, and there are none");
      return;
    }
    const stored = deepCopy(storePredictor(await fitOn(data)));
    const { classCount, features } = data;
    const predictor = await restorePredictor(stored, { classCount, featureCount: features.columns.length });
    expectProbabilities(predictor, features, classCount);
  });

  test("stops when aborted, before it starts or as it runs", async () => {
    await expect(fitOn(train, { signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
    const controller = new AbortController();
    const onProgress = ({ done, total }) => done < total && controller.abort();
    const outcome = await fitOn(train, { signal: controller.signal, onProgress }).catch((error) => error.name);
    if (controller.signal.aborted) expect(outcome).toBe("AbortError");
  });

  test("refuses a damaged state, or still predicts from it", async () => {
    const random = new Random(1);
    let refused = 0;
    for (let attempt = 0; attempt < 60; attempt++) {
      const predictor = await restorePredictor(damaged(storePredictor(fitted), random), shape).catch(() => undefined);
      if (predictor) expect(predictor.predict(featureRows(unseen.features, [0, 1, 2, 3]))).toHaveLength(12);
      else refused++;
    }
    expect(refused).toBeGreaterThan(10);
  });
});

/** Enough work that a learner calls in other threads; on the small table most would not bother. */
const SHARED_WORK = { trees: 60, rounds: 40, epochs: 2, batch: 256 };

test.each(learnerNames())(
  "%s gives the same model on one thread and on three, given work for three",
  async (learner) => {
    const [, options] = await subject({ learner }, SHARED_WORK);
    const data = threeClasses(24_000, 3);
    const digest = async (threads) => {
      const stored = JSON.stringify(storePredictor(await fitPipeline(data, { ...options, threads })));
      return createHash("sha256").update(stored).digest("hex");
    };
    expect(await digest(3)).toBe(await digest(1));
  },
);
