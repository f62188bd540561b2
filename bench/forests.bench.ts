import { printRaces } from "./support/race.ts";

await printRaces(
  ["cicids2017", "nsl-kdd", "unsw", "kdd99"].flatMap((table) =>
    ["forest", "extra-trees"].map((learner) => ({ table, learner, settings: ["trees=100"] })),
  ),
);
