import { benchmarkSplit } from "./support/inputs.ts";
import { runPeer } from "./support/measure.ts";
import { besidePeer, runWeir } from "./support/race.ts";

const results = [];
for (const split of ["cicids2017", "nsl-kdd", "unsw", "kdd99"]) {
  for (const learner of ["forest", "extra-trees"]) {
    const ours = await runWeir(split, ["--learner", learner, "--set", "trees=100"]);
    results.push({ split, learner, ...besidePeer(ours, runPeer(learner, await benchmarkSplit(split))) });
  }
}
console.table(results);
