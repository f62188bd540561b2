import { compareLearners, holdoutSplit, prepareTable, readTable, tableRows } from "weir-ids";
import { shared } from "./support/inputs.ts";

/** The choice of `alpha-power` for the focal-loss study, on validation rows. */
const learners = "mlp(epochs=8 loss=cross-entropy),mlp(epochs=8 alpha-power=0|0.25|0.5)";

const { table, data } = prepareTable(await readTable(shared("data/tables/nf-bot-iot-v2")), { families: true });
// The rows that the study's first seed trains on under the paper's protocol.
const training = tableRows(table, holdoutSplit(data, 0.2, { mode: "random", seed: 1 }).train);
const { entries } = await compareLearners(training, { families: true, learners, testShare: 0.25 });
console.table(
  entries.map(({ name, estimates }) => ({
    name,
    mcc: estimates.mcc.value.toFixed(3),
    macroF1: estimates.macroF1.value.toFixed(3),
  })),
);
