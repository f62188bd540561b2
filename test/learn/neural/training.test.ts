import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { fitPipeline, prepareTable, Random, readTable, scoreProbabilities } from "../../../src/index.ts";
import { oversample } from "../../../src/learn/balance.ts";
import { chosenLoss } from "../../../src/learn/neural/parameters.ts";
import { cutValidation } from "../../../src/learn/neural/validation.ts";
import { trainingRows } from "../../../src/learn/training-set.ts";
import { scratchFolder, weir } from "../../support/weir.ts";
import { trafficCsv } from "./traffic.ts";

const file = scratchFolder();
const sets = {};

beforeAll(async () => {
  for (const [name, rows, noise] of [
    ["clean", 1200, 0],
    ["noisy", 400, 0.6],
  ]) {
    writeFileSync(file(`${name}.csv`), trafficCsv(rows, 1, noise));
    sets[name] = prepareTable(await readTable(file(`${name}.csv`))).data;
  }
});

async function learn(data, learner, settings, options = {}) {
  const history = {};
  const record = (series, value) => {
    history[series] = [...(history[series] ?? []), value];
  };
  const predictor = await fitPipeline(data, { learner, settings, record, threads: 1, ...options });
  return { predictor, history, scores: scoreProbabilities(data, predictor.predict(data.features)) };
}

const train = (...flags) => weir(["train", file("clean.csv"), ...flags.flatMap((flag) => flag.split(" "))]);

it.each([
  ["mlp", { loss: "cross-entropy" }],
  ["mlp", { loss: "focal" }],
  ["mlp", { loss: "dice" }],
  ["cnn", {}],
  ["cnn-lstm", {}],
  ["capsule", {}],
  ["capsule", { attention: "self" }],
  ["capsule", { fusion: "concatenate" }],
  ["capsule", { attention: "none", squash: "usual", iterations: 3 }],
])("%s %j learns from raw columns", async (learner, settings) => {
  const { scores } = await learn(sets.clean, learner, { epochs: 20, batch: 16, ...settings });
  expect(scores.mcc).toBeGreaterThan(0.9);
});

it("stops early and keeps the best epoch's weights", async () => {
  const settings = { hidden: [200, 100], patience: 6, validation: 0.3, schedule: "constant" };
  const stopped = await learn(sets.noisy, "mlp", settings);
  const losses = stopped.history["validation loss"];
  const bestEpochs = losses.indexOf(Math.min(...losses)) + 1;
  expect(losses).toHaveLength(bestEpochs + 6);
  const shorter = await learn(sets.noisy, "mlp", { ...settings, epochs: bestEpochs });
  expect(stopped.predictor.weights).toEqual(shorter.predictor.weights);
});

it("runs every epoch when patience is 0, and reports progress", async () => {
  const reports = [];
  const onProgress = ({ done, total }) => reports.push(done / total);
  const { history } = await learn(sets.noisy, "mlp", { epochs: 7, patience: 0 }, { onProgress });
  expect(Object.keys(history)).toEqual(["training loss"]);
  expect(history["training loss"]).toHaveLength(7);
  expect(reports).toEqual(reports.toSorted((a, b) => a - b));
  expect(reports.at(-1)).toBe(1);
});

it("records the fusion rate's path only where it is learned", async () => {
  const path = (await learn(sets.clean, "capsule", { epochs: 3 })).history["fusion rate"];
  expect(path[0]).toBe(0.5);
  expect(new Set(path).size).toBe(4);
  const { history } = await learn(sets.clean, "capsule", { epochs: 1, fusion: "concatenate" });
  expect(history["fusion rate"]).toBeUndefined();
});

it("favours a class with a larger alpha", async () => {
  const predicted = async (alpha) =>
    (await learn(sets.noisy, "mlp", { epochs: 10, alpha })).scores.perClass[1].predicted;
  expect(await predicted([1, 20, 1])).toBeGreaterThan(1.5 * (await predicted([1, 0.2, 1])));
});

it("alpha-power weighs each class by its rarity, and leaves the mean weight at 1", () => {
  const data = { labels: Int32Array.from({ length: 17 }, (_, row) => Number(row === 0)), classCount: 3 };
  const alphasAt = (power) => chosenLoss({ loss: "focal", gamma: 2, alpha: [1], "alpha-power": power }, data).alphas;
  expect(alphasAt(0)).toEqual([1, 1, 1]);
  expect(alphasAt(0.5)).toEqual([17 / 20, 17 / 5, 1].map((alpha) => expect.closeTo(alpha, 9)));
});

it.each([
  ["cnn", { epochs: 1, rate: 1e-6, gamma: 20 }, /trained poorly: the loss ended at/],
  ["mlp", { epochs: 2, scaling: "none" }, /trained poorly: .*Try scaling=robust/],
  ["mlp", { epochs: 2, hidden: [1, 1, 1, 1, 1, 1] }, /trained poorly: all rows get the same scores/],
])("%s %j is poor but has not diverged, so it is kept with a warning", async (learner, settings, warning) => {
  const notices = [];
  await learn(sets.clean, learner, settings, { onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringMatching(warning)]);
});

it("does not take overfitting for divergence", async () => {
  const settings = { epochs: 1, hidden: [200, 100], rate: 0.01, batch: 16, validation: 0.3 };
  const repeated = trainingRows(
    sets.noisy,
    new Int32Array(20_000).map((_, row) => row % 120),
  );
  const { history } = await learn(repeated, "mlp", settings);
  const guessing = (2 / 3) ** 2 * Math.log(3);
  expect(history["validation loss"][0]).toBeGreaterThan(4 * guessing);
});

it("keeps oversampled copies out of the validation part", () => {
  const data = oversample(sets.clean, { seed: 1 });
  const { training, validation } = cutValidation(data, 0.1, 1);
  const key = (row) => data.features.columns.map((column) => column[row]).join();
  const trained = new Set(Array.from(training, key));
  expect(trained.size).toBeLessThan(0.7 * training.length);
  expect(validation.length / data.labels.length).toBeCloseTo(0.1, 1);
  expect(validation.filter((row) => trained.has(key(row)))).toHaveLength(0);
});

it("scores more rows than one block as it scores each alone", async () => {
  const { predictor } = await learn(sets.clean, "cnn", { epochs: 1 });
  const { features } = sets.clean;
  const row = 1024 + new Random(1).below(100);
  const alone = { ...features, rows: 1, columns: features.columns.map((column) => column.slice(row, row + 1)) };
  expect(predictor.predict(features).slice(3 * row, 3 * row + 3)).toEqual(predictor.predict(alone));
});

it.each(["cnn --set filters=64 --set hidden=64", "capsule --set maps=16 --set capsule-size=16"])(
  "%s writes the same file on one thread and on three, and another for another seed",
  (learner) => {
    const written = (flags) => {
      const run = train(
        `--learner ${learner} --set epochs=40 --set batch=128 --set patience=0 ${flags} -o`,
        file("m.weir"),
      );
      expect(run.status, run.stderr).toBe(0);
      expect(run.stderr).not.toMatch(/thread/);
      return readFileSync(file("m.weir"));
    };
    const alone = written("--threads 1");
    expect(written("--threads 3").equals(alone)).toBe(true);
    expect(written("--threads 1 --seed 2").equals(alone)).toBe(false);
  },
);

it.each([
  ["mlp --set rate=1000", /training diverged: .*try a rate below 1000/],
  ["mlp --set rate=1000000 --set scaling=none", /training diverged: .*scaling=robust/],
  ["cnn --set rate=1000 --set patience=0", /training diverged/],
  ["mlp --set rate=1 --set batch=8", /training diverged: all rows get the same scores/],
  ["capsule --set rate=1000", /training diverged/],
  ["mlp --set alpha=1,2", /alpha has 2 numbers; give 1, or 3/],
  ["mlp --set hidden=2.5", /hidden must list .* whole numbers/],
  ["cnn-lstm --set units=4096 --set hidden=4096,4096,4096 --set batch=1200", /over 4 GiB/],
])("%s ends with a message and no model", (flags, message) => {
  const run = train(`--learner ${flags} --set epochs=5 -o`, file("none.weir"));
  expect(run.stderr).toMatch(message);
  expect(run.status).toBe(2);
  expect(existsSync(file("none.weir"))).toBe(false);
});
