import { writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { loadModel, predictTable, readTable } from "../../src/index.ts";
import { trafficCsv } from "../learn/neural/traffic.ts";
import { runOnnx } from "../support/onnx.ts";
import { scratchFolder, weir } from "../support/weir.ts";

const file = scratchFolder();

beforeAll(() => {
  writeFileSync(file("train.csv"), trafficCsv(1500, 1, 0.1));
  const strangers = ["1e30,unheard,-1e9,8,0,normal", ",,,,,normal"];
  writeFileSync(file("test.csv"), [trafficCsv(500, 2), ...strangers].join("\n"));
});

function trainAndExport(flags, output) {
  const run = weir(["train", file("train.csv"), "-o", file("m.weir"), "--set", "epochs=5", ...flags.split(" ")]);
  expect(run.status, run.stderr).toBe(0);
  return weir(["export", file("m.weir"), "-o", output]);
}

test.each([
  "--learner mlp",
  "--learner mlp --binary --set scaling=mixed --set hidden=50",
  "--learner cnn",
  "--learner cnn-lstm",
  "--learner cnn-lstm --binary --set units=5 --set hidden=7",
  "--learner capsule",
  "--learner capsule --set fusion=concatenate --set iterations=1",
  "--learner cnn --set one-hot=0 --set hidden=9,5 --set scaling=min-max",
])("onnxruntime scores as Weir does: %s", async (flags) => {
  const run = trainAndExport(flags, file("m.onnx"));
  expect(run.status, run.stderr).toBe(0);
  const table = await readTable(file("test.csv"));
  const ours = predictTable(await loadModel(file("m.weir")), table).probabilities;
  const theirs = runOnnx(file("m.onnx"), table).probabilities;
  expect(theirs).toHaveLength(ours.length);
  expect(new Set(theirs).size).toBeGreaterThan(100);
  expect(Math.max(...ours.map((p, at) => Math.abs(p - theirs[at])))).toBeLessThan(1e-5);
});
