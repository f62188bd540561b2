import { join } from "node:path";
import { savedAs } from "./support/formats.ts";
import { libraryCommand, measure, measureInTurn, PEER_PYTHON, threeDigits, weirCommand } from "./support/measure.ts";
import { firstRows } from "./support/race.ts";
import { identifierTable, scratchFile, tableSplit } from "./support/tables.ts";

/** Other work on the machine only ever adds time, so each side's quickest run counts. */
const RUNS = 5;
/** The peer trains on as many. */
const TREE_ROWS = 1000;

const ENCODED = `
  const { data, columns } = weir.prepareTable(await weir.readTable(path + "-train.csv", { threads }));
  const test = weir.encodeTable(columns, await weir.readTable(path + "-test.csv", { threads }));`;
const fitting = (learner: string) => [
  `${ENCODED} await weir.loadLearner("${learner}");`,
  `await weir.fitPipeline(data, { learner: "${learner}", threads })`,
];
const PREDICTING = [
  `const { columns, predictor } = await weir.loadModel(model);
  const test = weir.encodeTable(columns, await weir.readTable(path + "-test.csv", { threads }));`,
  "predictor.predict(test)",
];

/** Under the names of the peer's jobs: what comes before the clock starts, and what is timed. */
const STEPS = {
  read: ["", "await weir.readTable(path, { threads })"],
  knn: [fitting("knn")[0], `(${fitting("knn")[1]}).predict(test)`],
  fisher: [ENCODED, "weir.fisherScores(data)"],
  anomaly: fitting("anomaly"),
  forest: PREDICTING,
  boosting: PREDICTING,
};

function compare(job: keyof typeof STEPS, input: string, path: string, model = "") {
  const [prepare, timed] = STEPS[job];
  // The pause lets the compiler finish with what came before.
  const script = `const [path, model] = args, threads = 1; ${prepare}
    await new Promise((resolve) => setTimeout(resolve, 150));
    const start = process.cpuUsage();
    ${timed};
    const { user, system } = process.cpuUsage(start);
    console.log((user + system) / 1e6);`;
  const peer = [PEER_PYTHON, join(import.meta.dirname, "one-thread-peer.py"), job, path];
  const runs = Array.from({ length: RUNS }, () => measureInTurn([libraryCommand(script, path, model), peer], 1));
  const [ours, theirs] = [0, 1].map((side) => Math.min(...runs.map((run) => Number(run[side].stdout))));
  const speed = threeDigits(theirs / ours);
  return {
    job,
    input,
    "CPU ms": threeDigits(1000 * ours),
    "peer's": threeDigits(1000 * theirs),
    "times as fast": speed,
  };
}

const REAL = ["unsw", "cicids2017", "nsl-kdd"];
const rows = [];
for (const table of [...REAL, "tall", "wide"]) {
  for (const format of table === "tall" ? (["csv", "quoted.csv", "parquet"] as const) : (["csv", "parquet"] as const))
    rows.push(compare("read", `${table}.${format}`, await savedAs(table, format)));
}
rows.push(compare("read", "identifiers.csv", await identifierTable()));
for (const [job, tables] of [
  ["knn", ["unsw", "many-class", "wide"]],
  ["fisher", ["nsl-kdd", "wide"]],
  ["anomaly", REAL],
] as const) {
  for (const table of tables) rows.push(compare(job, table, await tableSplit(table)));
}
for (const learner of ["forest", "boosting"] as const) {
  const [split, model] = [await tableSplit("wide"), scratchFile("wide.weir")];
  const training = await firstRows(split, { table: "wide", rows: TREE_ROWS });
  measure(weirCommand("train", training, "-o", model, "--learner", learner), 1);
  rows.push(compare(learner, "wide", split, model));
}
console.table(rows);
