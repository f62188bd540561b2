import { printRaces } from "./support/race.ts";

const design = { learner: "boosting", settings: ["rounds=100", "leaves=31"], peers: ["lightgbm", "xgboost"] };

await printRaces(["cicids2017", "nsl-kdd", "unsw", "kdd99"].map((table) => ({ table, ...design })));
