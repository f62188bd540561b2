import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadModel, type Model, predictTable, readTable, scoreLabels, type Table } from "weir-ids";
import { benchmarkSplit } from "./support/inputs.ts";
import { measure, runPeer, weirCommand } from "./support/measure.ts";

// Our whole process against scikit-learn's read plus fit, at 100 trees. WEIR_BENCH_SPLITS names other splits.
const SPLITS = (process.env.WEIR_BENCH_SPLITS ?? "cicids2017,nsl-kdd,unsw,kdd99").split(",");
const folder = mkdtempSync(join(tmpdir(), "weir-forests-"));
const rounded = (value: number, digits: number): number => Number(value.toFixed(digits));

/** Times the first prediction of a model, as the peer's is timed. */
function predictAndScore(model: Model, test: Table): { seconds: number; mcc: number } {
  const start = performance.now();
  const { predicted } = predictTable(model, test);
  const seconds = (performance.now() - start) / 1000;
  const truth = test.columns.find(({ name }) => name === "label");
  if (truth?.type !== "text") throw new Error(`${test.source} has no text column of labels`);
  const classes = [...new Set([...model.classes, ...truth.levels])];
  const labels = truth.codes.map((code) => classes.indexOf(truth.levels[code]));
  return { seconds, mcc: scoreLabels({ labels, classCount: classes.length }, predicted).mcc };
}

const results = [];
for (const name of SPLITS) {
  const split = await benchmarkSplit(name);
  const test = await readTable(`${split}-test.csv`);
  for (const learner of ["forest", "extra-trees"]) {
    const path = join(folder, "model.weir");
    const training = measure(weirCommand("train", `${split}-train.csv`, "--learner", learner, "-o", path));
    const prediction = predictAndScore(await loadModel(path), test);
    const peer = runPeer(learner, split);
    results.push({
      split: name,
      learner,
      "train s": rounded(training.seconds, 2),
      "peer train s": rounded(peer.read_s + peer.fit_s, 2),
      "train ratio": rounded((peer.read_s + peer.fit_s) / training.seconds, 1),
      "predict s": rounded(prediction.seconds, 3),
      "peer predict s": peer.predict_s,
      "predict ratio": rounded(peer.predict_s / prediction.seconds, 1),
      MCC: rounded(prediction.mcc, 4),
      "peer MCC": peer.mcc,
      MB: Math.round(training.megabytes),
    });
  }
}
rmSync(folder, { recursive: true });
console.table(results);
