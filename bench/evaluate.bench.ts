import { join } from "node:path";
import { benchmarkSplit, ROOT } from "./support/inputs.ts";
import { measure, PEER_PYTHON, weirCommand } from "./support/measure.ts";

/** Whole processes, each run once: reading, every fit, prediction and scoring. */
const CASES = [
  { job: "5 folds of a 100-tree forest", task: "folds", data: "phishing" },
  { job: "5 folds of a 100-tree forest", task: "folds", data: "cicids2017" },
  { job: "stack of four, refitted, and its test", task: "stack", data: "phishing" },
];

const rows = [];
for (const { job, task, data } of CASES) {
  const split = await benchmarkSplit(data);
  const flags =
    task === "folds"
      ? ["--learners", "forest", "--split", "random"]
      : ["--learners", "stacking(refit=true split=random)", "--test", `${split}-test.csv`];
  const ours = measure(weirCommand("compare", `${split}-train.csv`, ...flags, "--json"), 1);
  const peer = measure([PEER_PYTHON, join(ROOT, "bench/evaluate-peer.py"), task, split], 1);
  rows.push({
    job,
    data,
    "Weir (s)": ours.seconds.toFixed(2),
    "scikit-learn (s)": peer.seconds.toFixed(2),
    "times as fast": (peer.seconds / ours.seconds).toFixed(1),
    "Weir MCC": JSON.parse(ours.stdout).entries[0].figures.mcc.mean.toFixed(3),
    "scikit-learn MCC": Number(peer.stdout).toFixed(3),
  });
}
console.table(rows);
