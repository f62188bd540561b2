import { compareLearners, holdoutSplit, prepareTable, readTable, tableRows } from "weir-ids";
import { benchmarkSplit, shared } from "./support/inputs.ts";

/** The choice of `alpha-power` for the focal-loss study, on validation rows. */
const LEARNERS = "mlp(epochs=8 loss=cross-entropy),mlp(epochs=8 alpha-power=0|0.25|0.5|0.75|1)";

/** The rows that the study's first seed trains on under the paper's protocol. */
async function trainingPart(path: string) {
  const { table, data } = prepareTable(await readTable(path), { families: true });
  return tableRows(table, holdoutSplit(data, 0.2, { mode: "random", seed: 1 }).train);
}

const tables = {
  "nf-bot-iot-v2": [await trainingPart(shared("data/tables/nf-bot-iot-v2")), { families: true }],
  "nsl-kdd": [await readTable(`${await benchmarkSplit("nsl-kdd")}-train.csv`), {}],
  unsw: [await readTable(`${await benchmarkSplit("unsw")}-train.csv`), {}],
} as const;
const rows = [];
for (const [data, [table, classes]] of Object.entries(tables)) {
  const { entries } = await compareLearners(table, { ...classes, learners: LEARNERS, testShare: 0.25, repeats: 2 });
  for (const { name, estimates } of entries) {
    rows.push({ data, name, mcc: estimates.mcc.value.toFixed(4), macroF1: estimates.macroF1.value.toFixed(4) });
  }
}
console.table(rows);
