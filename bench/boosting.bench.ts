import { benchmarkSplit } from "./support/inputs.ts";
import { runPeer } from "./support/measure.ts";
import { besidePeer, runWeir } from "./support/race.ts";

const results = [];
for (const split of ["cicids2017", "nsl-kdd", "unsw", "kdd99"]) {
  const ours = await runWeir(split, ["--learner", "boosting", "--set", "rounds=100", "--set", "leaves=31"]);
  for (const peer of ["lightgbm", "xgboost"]) {
    results.push({ split, peer, ...besidePeer(ours, runPeer(peer, await benchmarkSplit(split))) });
  }
}
console.table(results);
