import { compareLearners, readTable } from "weir-ids";
import { benchmarkSplit } from "./support/inputs.ts";

/** What Fisher-FCBF costs under the paper's rule and by default, on validation rows. */
const learners = [
  { name: "svm, all", learner: "svm" },
  { name: "svm, the paper's rule", learner: "svm", select: "fisher-fcbf(redundancy=0)" },
  { name: "svm, default", learner: "svm", select: "fisher-fcbf" },
];

const rows = [];
for (const data of ["kdd99", "nsl-kdd", "cicids2017", "unsw"]) {
  const table = await readTable(`${await benchmarkSplit(data)}-train.csv`);
  const { entries } = await compareLearners(table, { learners, binary: true, split: "random", testShare: 0.25 });
  for (const { name, estimates } of entries) {
    rows.push({ data, name, features: estimates.features.value, accuracy: estimates.accuracy.value.toFixed(4) });
  }
}
console.table(rows);
