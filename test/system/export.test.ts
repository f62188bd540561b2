import { existsSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { loadModel, predictTable, Random, readTable } from "../../src/index.ts";
import { runOnnx } from "../support/onnx.ts";
import { scratchFolder, weir } from "../support/weir.ts";

const file = scratchFolder();

/** Has missing and infinite values, more categories than bins, and a column named like an output. */
function writeRows(path, seed, strangers) {
  const random = new Random(seed);
  const lines = Array.from({ length: 3000 }, () => {
    const service = random.below(40);
    const size = Math.exp(4 * random.normal());
    const gap = random.float() < 0.2 ? random.pick(["", "Infinity"]) : random.normal().toFixed(2);
    const kind = random.float() < 0.1 ? random.below(3) : ((service % 3) + (size > 2) + (gap === "")) % 3;
    const name = strangers ? random.pick([`svc${service}`, `SVC${service}`, "unheard", ""]) : `svc${service}`;
    return [name, `h${random.below(300)}`, size, gap, random.below(5), ["normal", "dos", "sondé"][kind]];
  });
  writeFileSync(path, ["service,agent,size,gap,prediction,label", ...lines].join("\n"));
}

beforeAll(() => {
  writeRows(file("train.csv"), 1, false);
  writeRows(file("test.csv"), 2, true);
});

function train(flags) {
  const run = weir([
    "train",
    file("train.csv"),
    "-o",
    file("m.weir"),
    "--keep",
    "prediction,agent",
    ...flags.split(" "),
  ]);
  expect(run.status, run.stderr).toBe(0);
}

test.each([
  "--learner forest --set trees=20",
  "--learner forest --set trees=20 --binary",
  "--learner extra-trees --set trees=20 --set min-leaf=3",
  "--learner fused-forest --set trees=20",
  "--learner forest --set trees=20 --select fcbf",
  "--learner boosting --set rounds=20",
  "--learner boosting --set rounds=20 --binary",
  "--learner logistic",
  "--learner stacking --set base=forest(trees=5),logistic,boosting(rounds=5) --set final=logistic --set folds=2",
  "--learner stacking --set base=forest(trees=5),extra-trees(trees=5) --set final=logistic --set folds=2 --binary",
  "--learner stacking --set base=forest(trees=50),extra-trees(trees=50) --set folds=2",
  "--learner anomaly",
  "--learner hybrid --set supervised=forest(trees=20)",
])("onnxruntime scores as Weir does: %s", async (flags) => {
  train(flags);
  const run = weir(["export", file("m.weir"), "-o", file("m.onnx")]);
  expect(run.status, run.stderr).toBe(0);
  const table = await readTable(file("test.csv"));
  const ours = predictTable(await loadModel(file("m.weir")), table);
  const theirs = runOnnx(file("m.onnx"), table);
  expect(JSON.parse(theirs.metadata.classes)).toEqual(ours.classes);
  expect(theirs.probabilities).toHaveLength(ours.probabilities.length);
  expect(Math.max(...ours.probabilities.map((p, at) => Math.abs(p - theirs.probabilities[at])))).toBeLessThan(1e-4);
  const clear = [...ours.scores.keys()].filter((row) => ours.scores[row] > 0.501);
  expect(clear.length).toBeGreaterThan(100);
  expect(clear.map((row) => theirs.prediction[row])).toEqual(clear.map((row) => ours.classes[ours.predicted[row]]));
});

test("onnxruntime decides by the stored threshold", async () => {
  train("--set rounds=20 --false-alarm-rate 2%");
  expect(weir(["export", file("m.weir"), "-o", file("m.onnx")]).status).toBe(0);
  const [model, table] = [await loadModel(file("m.weir")), await readTable(file("test.csv"))];
  const [ours, theirs] = [predictTable(model, table), runOnnx(file("m.onnx"), table)];
  expect(Number(theirs.metadata.threshold)).toBe(model.threshold.attackScore);
  expect(ours.predicted).not.toEqual(predictTable({ ...model, threshold: undefined }, table).predicted);
  const clear = [...ours.scores.keys()].filter(
    (row) => Math.abs(ours.attackScores[row] - model.threshold.attackScore) > 1e-5,
  );
  expect(clear.map((row) => theirs.prediction[row])).toEqual(clear.map((row) => ours.classes[ours.predicted[row]]));
});

test("rows whose votes tie with a forest's threshold get one class in both runtimes", async () => {
  train("--learner forest --set trees=30 --false-alarm-rate 10%");
  expect(weir(["export", file("m.weir"), "-o", file("m.onnx")]).status).toBe(0);
  const [model, table] = [await loadModel(file("m.weir")), await readTable(file("test.csv"))];
  const [ours, theirs] = [predictTable(model, table), runOnnx(file("m.onnx"), table)];
  const tied = [...ours.scores.keys()].filter(
    (row) => Math.abs(ours.attackScores[row] - model.threshold.attackScore) < 1e-3,
  );
  expect(tied.length).toBeGreaterThan(10);
  const classes = tied.flatMap((row) => [theirs.prediction[row], ours.classes[ours.predicted[row]]]);
  expect(new Set(classes)).toEqual(new Set(["normal"]));
});

test("a model with no ONNX form is refused, and no file is left", () => {
  train("--learner knn");
  const run = weir(["export", file("m.weir"), "-o", file("knn.onnx")]);
  expect(run.status).toBe(2);
  expect(run.stderr).toMatch(/cannot export .*m\.weir \(learner knn\).*weir predict/);
  expect(existsSync(file("knn.onnx"))).toBe(false);
});
