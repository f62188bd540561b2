import { join } from "node:path";
import { ROOT } from "./support/inputs.ts";
import { measure, PEER_PYTHON, threeDigits, weirCommand } from "./support/measure.ts";
import { tableSplit } from "./support/tables.ts";

const tested = (learner: string) => (test: string) => ["compare", "--learners", learner, "--test", test];
const chosen = (method: string) => () => ["select", "--method", method, "--set", "count=20"];

/** Named as the peer's tasks are. Weir's time is the whole process; the peer's leaves out its start and imports. */
const JOBS = {
  folds: { flags: () => ["compare", "--learners", "forest", "--split", "random"], tables: ["phishing", "cicids2017"] },
  stack: { flags: tested("stacking(refit=true split=random)"), tables: ["phishing"] },
  knn: { flags: tested("knn"), tables: ["unsw", "nsl-kdd", "many-class", "wide"] },
  logistic: { flags: tested("logistic"), tables: ["unsw", "cicids2017", "nsl-kdd"] },
  fisher: { flags: chosen("fisher"), tables: ["nsl-kdd", "wide"] },
  importance: { flags: chosen("forest"), tables: ["many-class", "wide"] },
};

const rows = [];
for (const [job, { flags, tables }] of Object.entries(JOBS)) {
  for (const table of tables) {
    const split = await tableSplit(table);
    const ours = measure(weirCommand(...flags(`${split}-test.csv`), `${split}-train.csv`, "--json"), 1);
    const peer = measure([PEER_PYTHON, join(ROOT, "bench/learning-peer.py"), job, split], 1);
    const [peerSeconds, peerMcc] = peer.stdout.trim().split(" ").map(Number);
    const mcc = JSON.parse(ours.stdout).entries?.[0].figures.mcc.mean;
    rows.push({
      job,
      table,
      s: threeDigits(ours.seconds),
      MB: Math.round(ours.megabytes),
      "scikit-learn's s": threeDigits(peerSeconds),
      "its MB": Math.round(peer.megabytes),
      "times as fast": threeDigits(peerSeconds / ours.seconds),
      ...(mcc !== undefined && { MCC: threeDigits(mcc), "its MCC": threeDigits(peerMcc) }),
    });
  }
}
console.table(rows);
