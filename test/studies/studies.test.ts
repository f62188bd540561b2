import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scratchFolder, weir } from "../support/weir.ts";
import { cicRows, flowRows, kddRows, phishingRows, writeLines } from "./data-sets.ts";

const file = scratchFolder();

function study(name, folder, ...flags) {
  const run = weir(["study", name, "--data", file(folder), "--quick", "--json", ...flags]);
  expect(run.status, run.stderr).toBe(0);
  return JSON.parse(run.stdout);
}

const comparisonOf = ({ experiments }, protocol, dataSet = experiments[0].dataSet) =>
  experiments.find((one) => one.protocol === protocol && one.dataSet === dataSet).comparison;
const entryOf = ({ entries }, name) => entries.find((entry) => entry.name === name);

test("the fused forest's table has one attack in 40 rows, and a file that is there twice is read once", () => {
  writeLines(file("cic/MachineLearningCVE/Monday.pcap_ISCX.csv"), cicRows(1000));
  writeLines(file("cic/MachineLearningCVE/Monday.pcap_ISCX.csv.gz"), cicRows(1000));
  writeLines(file("cic/TrafficLabelling /Tuesday.pcap_ISCX.csv"), cicRows(50));
  const result = study("fused-forest", "cic", "--report", file("fused.html"));
  expect(result.data).toMatchObject([{ name: "CICIDS2017", rows: 1000, officialTest: false }]);
  const [paper, strict] = [comparisonOf(result, "paper"), comparisonOf(result, "strict")];
  expect(paper.rows).toBe(800 + 20);
  expect(entryOf(paper, "RF").figures.features.mean).toBe(12);
  expect(entryOf(strict, "RF").figures.features.mean).toBe(11);
  for (const comparison of [paper, strict]) expect(entryOf(comparison, "Feature_RF").figures.features.mean).toBe(4);
  // Only the paper's protocol selects on rows that are then tested.
  expect(result.selections.map(({ protocol }) => protocol)).toEqual(["paper"]);
  const page = readFileSync(file("fused.html"), "utf8");
  for (const text of ["Attack F1 against trees", "Fit (s) against trees", "F1 0.996", "for that sample only"]) {
    expect(page).toContain(text);
  }
});

test("the strict protocol tests on the official rows that training did not hold", () => {
  const training = kddRows(200, 1, ".");
  writeLines(file("kdd/kddcup.data_10_percent.gz"), training);
  writeLines(file("kdd/corrected.gz"), [...kddRows(60, 2, "."), ...training.slice(0, 25)]);
  const result = study("fisher-fcbf", "kdd");
  expect(comparisonOf(result, "paper")).toMatchObject({ rows: 200, split: "random", splits: { length: 5 } });
  expect(comparisonOf(result, "strict").splits).toMatchObject([
    { testRows: 60, repeatsLeftOut: 25, seenInTraining: 0 },
  ]);
  const { selectedColumns, curve, alone } = result.selections[0].selection;
  expect(["src_bytes", "dst_bytes", "land"]).toEqual(expect.arrayContaining(selectedColumns));
  expect([curve.length, alone.length]).toEqual([41, 41]);
  const halved = result.claims.filter(({ claim }) => claim.includes("half"));
  expect(halved.map(({ held }) => held)).toEqual([true, true, true, true]);
});

test("copies of a row cross the paper's split and not the strict one, and verdicts follow the figures", () => {
  writeLines(file("uci/Training Dataset.arff"), phishingRows(200));
  const result = study("stacking", "uci");
  expect(comparisonOf(result, "paper").splits[0].seenInTraining).toBeGreaterThan(20);
  expect(comparisonOf(result, "strict").splits[0].seenInTraining).toBe(0);
  // Every learner is perfect here, so the stack reaches its mark and beats nobody.
  expect(result.claims.map(({ held }) => held)).toEqual([true, false, true, false]);
  expect(result.cuts).toContain("No grid search.");
});

test("focal loss runs on the data sets that are present, and says where to get the others", () => {
  const iiot = flowRows(150, 1, ["SrcJitAct", "sIpId", "dIpId"], "Traffic");
  const botIot = (count, seed) => flowRows(count, seed, ["srate", "drate", "stddev", "seq"], "category");
  writeLines(file("iot/wustl_iiot_2021.csv"), iiot);
  writeLines(file("iot/UNSW_2018_IoT_Botnet_Final_10_best_Training.csv"), botIot(120, 1));
  writeLines(file("iot/UNSW_2018_IoT_Botnet_Final_10_best_Testing.csv"), botIot(30, 2));
  const result = study("focal-loss", "iot");
  expect(result.missing.map(({ name }) => name)).toEqual(["NF-BoT-IoT-v2", "WUSTL-EHMS-2020", "NSL-KDD", "UNSW-NB15"]);
  for (const { address } of result.missing) expect(address).toMatch(/^https:/);
  expect(comparisonOf(result, "paper", "WUSTL-IIoT-2021")).toMatchObject({ split: "time", splits: [{ testRows: 30 }] });
  expect(comparisonOf(result, "paper", "Bot-IoT")).toMatchObject({ split: "random", rows: 150 });
  expect(comparisonOf(result, "strict", "Bot-IoT")).toMatchObject({ split: "test-table", rows: 120 });
});

test("the capsule study trains on the larger part of UNSW-NB15, whatever its name, and prints its claims", () => {
  const unsw = (count, seed) => flowRows(count, seed, ["ct_state_ttl", "sttl", "is_sm_ips_ports"], "attack_cat");
  writeLines(file("unsw/UNSW_NB15_training-set.csv"), unsw(30, 1));
  writeLines(file("unsw/UNSW_NB15_testing-set.csv"), unsw(90, 2));
  const run = weir(["study", "capsule", "--data", file("unsw"), "--quick"]);
  expect(run.status, run.stderr).toBe(0);
  expect(run.stdout).toContain("90 rows; 1 split, tested on a separate table");
  expect(run.stdout).toContain("NSL-KDD is missing: get KDDTrain+.txt and KDDTest+.txt from https://");
  expect(run.stdout).toMatch(/It beats the plain capsule net +UNSW-NB15 +strict +(yes|no) .* by 1.13 points/);
  expect(run.stdout).toMatch(/sample only\. For all of it, get UNSW_NB15_training-set\.csv .* from https:/);
  expect(run.stdout).toContain("1 of 50 epochs");
});

test.each([
  [["capsules", "--data", file()], "fused-forest, fisher-fcbf, focal-loss, stacking, capsule"],
  [["stacking"], "--data"],
  [["stacking", "--data", file("nowhere")], "nowhere"],
  [["stacking", "--data", file("other")], "get Training Dataset.arff from https://archive.ics.uci.edu"],
  [["stacking", "--data", file("other"), "--quick", "--full"], "cannot be used with"],
])("a wrong call is refused: %j", (args, message) => {
  writeLines(file("other/notes.txt"), ["nothing"]);
  const run = weir(["study", ...args]);
  expect([run.status, run.stdout]).toEqual([2, ""]);
  expect(run.stderr).toContain(message);
});
