import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  fitPipeline,
  loadLearner,
  type NeuralPredictor,
  prepareTable,
  readTable,
  resolveSettings,
  type TrainingSet,
} from "weir-ids";
import { benchmarkSplit, ROOT } from "./support/inputs.ts";
import { measure, PEER_PYTHON, runPeer, weirCommand } from "./support/measure.ts";
import { scratchFile } from "./support/tables.ts";

const PEER_SECONDS = 1;
const round = (value: number, digits = 2): number => Number(value.toFixed(digits));

/** The peer trains on every column, so we keep those that Weir would leave out. */
function featureNames(split: string): string[] {
  return readFileSync(`${split}-train.csv`, "latin1").split("\n", 1)[0].split(",").slice(0, -1);
}

/** The whole `weir train` process, and the model's MCC on the test part. */
function trainAndScore(split: string, learner: string, flags: string[], runs: number) {
  const model = scratchFile("neural.weir");
  const { seconds, megabytes } = measure(
    weirCommand("train", `${split}-train.csv`, "-o", model, "--learner", learner, ...flags),
    runs,
  );
  const { stdout } = measure(weirCommand("evaluate", model, `${split}-test.csv`, "--json"), 1);
  return { seconds, megabytes, mcc: JSON.parse(stdout).mcc as number };
}

async function compareMlp(name: string) {
  const split = await benchmarkSplit(name);
  const settings = ["loss=focal", "epochs=10", "batch=64", "patience=0"].flatMap((setting) => ["--set", setting]);
  const ours = trainAndScore(split, "mlp", [...settings, "--keep", featureNames(split).join()], 3);
  const peer = runPeer("mlp", split);
  const peerSeconds = peer.read_s + peer.fit_s;
  return {
    split: name,
    "weir s": round(ours.seconds),
    MB: Math.round(ours.megabytes),
    "PyTorch s": round(peerSeconds),
    ratio: round(peerSeconds / ours.seconds),
    "weir MCC": round(ours.mcc, 4),
    "PyTorch MCC": peer.mcc,
  };
}

/** Our time is the whole fit, scaling and thread start-up included; the twin's is its steps alone, once warm. */
async function compareRate(data: TrainingSet, learner: string, epochs: number) {
  const settings = resolveSettings(await loadLearner(learner), { epochs, batch: 64, patience: 0 });
  const start = performance.now();
  const predictor = await fitPipeline(data, { learner, settings });
  const ours = (1000 * epochs * data.features.rows) / (performance.now() - start);
  const { blueprint } = predictor as NeuralPredictor;
  const loss = learner === "capsule" ? { type: "margin" } : { type: "focal", gamma: settings.gamma };
  const request = JSON.stringify({ ...blueprint, loss, seconds: PEER_SECONDS });
  const peer = JSON.parse(measure([PEER_PYTHON, join(ROOT, "bench/neural-peer.py"), request], 1).stdout);
  return {
    learner,
    "weir rows/s": Math.round(ours),
    "PyTorch rows/s": Math.round(peer.default),
    ratio: round(ours / peer.default),
    "PyTorch on 1 thread": Math.round(peer.single),
    "ratio to the faster": round(ours / Math.max(peer.default, peer.single)),
  };
}

console.log("mlp with focal loss, 10 epochs at batch 64: our whole process against PyTorch's read and fit");
console.table([await compareMlp("cicids2017"), await compareMlp("nsl-kdd"), await compareMlp("unsw")]);

const split = await benchmarkSplit("cicids2017");
const { data } = prepareTable(await readTable(`${split}-train.csv`), { keep: featureNames(split) });
console.log("Training at batch 64 on cicids2017, against the PyTorch twins");
console.table([
  await compareRate(data, "cnn", 6),
  await compareRate(data, "capsule", 2),
  await compareRate(data, "cnn-lstm", 1),
]);

console.log("capsule with default settings on cicids2017");
const { seconds, megabytes, mcc } = trainAndScore(split, "capsule", [], 1);
console.table([{ seconds: round(seconds, 1), MB: Math.round(megabytes), MCC: round(mcc, 4) }]);
