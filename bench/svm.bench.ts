import { benchmarkSplit } from "./support/inputs.ts";
import { runPeer } from "./support/measure.ts";
import { besidePeer, runWeir } from "./support/race.ts";

const ROWS = 20_000;

const results = [];
for (const split of ["cicids2017", "nsl-kdd", "unsw"]) {
  const ours = await runWeir(split, ["--learner", "svm"], ROWS);
  results.push({ split, ...besidePeer(ours, runPeer("svm", await benchmarkSplit(split), ROWS)) });
}
console.table(results);
