import { join } from "node:path";
import { evaluateModel, loadModel, readTable } from "weir-ids";
import { benchmarkSplit } from "./support/inputs.ts";
import { libraryCommand, measure, measureInTurn, PEER_PYTHON, threeDigits, weirCommand } from "./support/measure.ts";
import { scratchFile } from "./support/tables.ts";

const RUNS = 7;
/** What the peer times, in a fresh process and after its imports: fitting, and a first prediction on encoded rows. */
const STEPS = `
  await weir.loadLearner("anomaly");
  const seconds = {};
  const timed = async (name, work) => {
    const start = performance.now();
    const result = await work();
    seconds[name] = (performance.now() - start) / 1000;
    return result;
  };
  const table = await weir.readTable(args[0] + "-train.csv");
  const { data, columns } = weir.prepareTable(table);
  const predictor = await timed("fit", () => weir.fitPipeline(data, { learner: "anomaly" }));
  const test = weir.encodeTable(columns, await weir.readTable(args[0] + "-test.csv"));
  await timed("predict", () => predictor.predict(test));
  console.log(JSON.stringify(seconds));`;

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

const rows = [];
for (const table of ["nsl-kdd", "cicids2017", "unsw"]) {
  const [split, model] = [await benchmarkSplit(table), scratchFile("anomaly.weir")];
  const peer = [PEER_PYTHON, join(import.meta.dirname, "anomaly-peer.py"), split];
  const runs = Array.from({ length: RUNS }, () => {
    const [ours, theirs] = measureInTurn([libraryCommand(STEPS, split), peer], 1).map(({ stdout }) =>
      JSON.parse(stdout),
    );
    const whole = measure(weirCommand("train", `${split}-train.csv`, "-o", model, "--learner", "anomaly"), 1);
    return { ours, theirs, whole };
  });
  const ratio = (of: (run: (typeof runs)[number]) => number): number => threeDigits(median(runs.map(of)));
  const { rocArea, detection } = await evaluateModel(await loadModel(model), await readTable(`${split}-test.csv`));
  rows.push({
    table,
    "ROC area": threeDigits(rocArea),
    "peer's": threeDigits(runs[0].theirs.rocArea),
    detection: threeDigits(detection?.detectionRate ?? NaN),
    "false alarms": threeDigits(detection?.falseAlarmRate ?? NaN),
    "train s": ratio(({ whole }) => whole.seconds),
    MB: Math.round(runs[0].whole.megabytes),
    "train, times as fast": ratio(({ whole, theirs }) => (theirs.read + theirs.fit) / whole.seconds),
    fit: ratio(({ ours, theirs }) => theirs.fit / ours.fit),
    predict: ratio(({ ours, theirs }) => theirs.predict / ours.predict),
    "fit and predict": ratio(({ ours, theirs }) => (theirs.fit + theirs.predict) / (ours.fit + ours.predict)),
  });
}
console.table(rows);
