import { printRaces } from "./support/race.ts";

// Generated tables of 2,000 columns and of 100 classes. Boosting gets part of each, for the peer's sake.
await printRaces([
  ...["wide", "many-class"].flatMap((table) =>
    ["forest", "extra-trees"].map((learner) => ({ table, learner, runs: 1 })),
  ),
  { table: "wide", learner: "boosting", peers: ["xgboost"], rows: 1000, runs: 1 },
  { table: "many-class", learner: "boosting", peers: ["xgboost"], rows: 2000, runs: 1 },
]);
