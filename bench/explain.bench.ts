import { join } from "node:path";
import { benchmarkSplit } from "./support/inputs.ts";
import { libraryCommand, measure, measureInTurn, PEER_PYTHON, threeDigits, weirCommand } from "./support/measure.ts";
import { scratchFile } from "./support/tables.ts";

const ROWS = 10_000;
/** Trees as large as the peer's: they do not stop at a small gain. */
const FULL_TREES = ["rounds=100", "leaves=31", "min-gain=0"].flatMap((setting) => ["--set", setting]);
const EXPLAIN = `
  const [model, whole] = [await weir.loadModel(args[0]), await weir.readTable(args[1])];
  const table = weir.tableRows(whole, Int32Array.from({ length: ${ROWS} }, (_, row) => row));
  const start = performance.now();
  await weir.explainModel(model, table);
  const seconds = (performance.now() - start) / 1000;
  console.log(JSON.stringify({ seconds, leaves: model.predictor.store().trees.covers.length }));`;

const model = scratchFile("explained.weir");
const races = [];
for (const table of ["nsl-kdd", "cicids2017", "unsw"]) {
  const split = await benchmarkSplit(table);
  measure(weirCommand("train", `${split}-train.csv`, "-o", model, "--binary", ...FULL_TREES), 1);
  const peer = [PEER_PYTHON, join(import.meta.dirname, "explain-peer.py"), split, `${ROWS}`];
  const runs = Array.from({ length: 3 }, () =>
    measureInTurn([libraryCommand(EXPLAIN, model, `${split}-test.csv`), peer], 1).map(({ stdout }) =>
      JSON.parse(stdout),
    ),
  );
  const [ours, theirs] = runs.sort(([a, b], [c, d]) => b.seconds / a.seconds - d.seconds / c.seconds)[1];
  races.push({
    table,
    leaves: ours.leaves,
    "peer's leaves": theirs.leaves,
    "rows a second": threeDigits(ROWS / ours.seconds),
    "times as fast": threeDigits(theirs.seconds / ours.seconds),
  });
}
console.table(races);

const split = await benchmarkSplit("cicids2017");
const LEARNERS = { boosting: 10_000, forest: 1000, anomaly: 10_000, logistic: 1000, mlp: 1000, svm: 20 };
console.table(
  Object.entries(LEARNERS).map(([learner, rows]) => {
    measure(weirCommand("train", `${split}-train.csv`, "-o", model, "--learner", learner), 1);
    const flags = ["--rows", `${rows}`, "-o", scratchFile("explained.csv")];
    const { seconds, megabytes } = measure(weirCommand("explain", model, `${split}-test.csv`, ...flags));
    return { learner, rows, "weir explain s": threeDigits(seconds), MB: Math.round(megabytes) };
  }),
);
