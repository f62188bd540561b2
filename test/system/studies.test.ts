import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder, shared, weir } from "../support/weir.ts";

const file = scratchFolder();

test.each([
  ["fused-forest", ["CICIDS2017"], ["Attack F1 against trees", "Fit (s) against trees"]],
  ["fisher-fcbf", ["KDD Cup 99"], ["The Fisher prefix curve", "Errors against δ", "Each feature alone"]],
  [
    "focal-loss",
    ["NF-BoT-IoT-v2", "WUSTL-EHMS-2020", "NSL-KDD", "UNSW-NB15"],
    ["MCC in each split", "Bot-IoT is missing"],
  ],
  ["stacking", ["UCI Phishing Websites"], ["importance threshold", "Feature importance", "ROC curve"]],
  ["capsule", ["NSL-KDD", "UNSW-NB15"], ["against iterations", "fusion rate", "for that sample only"]],
])("%s runs on the published tables", (name, dataSets, contents) => {
  const page = file(`${name}.html`);
  const run = weir(["study", name, "--data", shared("data/tables"), "--quick", "--json", "--report", page]);
  expect(run.status, run.stderr).toBe(0);
  const { data, claims, cuts, experiments } = JSON.parse(run.stdout);
  expect(data.map((set) => set.name)).toEqual(dataSets);
  expect(cuts.length).toBeGreaterThan(0);
  for (const { ours } of claims) expect(ours).not.toMatch(/NaN|undefined|^-/);
  for (const dataSet of dataSets) {
    const [paper, strict] = ["paper", "strict"].map((protocol) =>
      experiments.filter((one) => one.dataSet === dataSet && one.protocol === protocol),
    );
    expect(strict.length).toBe(paper.length);
    for (const { comparison } of strict) expect(comparison.splits[0].seenInTraining).toBe(0);
    const reference = paper[0].comparison.entries.at(-1);
    expect(reference.name).toContain("reference");
    expect(reference.figures.mcc.mean).toBeGreaterThan(0.3);
  }
  const html = readFileSync(page, "utf8");
  for (const text of contents) expect(html).toContain(text);
});
