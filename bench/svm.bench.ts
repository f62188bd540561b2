import { printRaces } from "./support/race.ts";

await printRaces([
  ...["cicids2017", "nsl-kdd", "unsw"].map((table) => ({ table, learner: "svm", rows: 20_000 })),
  { table: "many-class", learner: "svm", rows: 10_000, runs: 1 },
  { table: "wide", learner: "svm", rows: 2000, runs: 1 },
]);
