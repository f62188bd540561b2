import { expect, test } from "vitest";
import { compareLearners, describeTable, predictFiles, prepareTable, readTable, trainFiles } from "weir-ids";
import { shared } from "../support/weir.ts";

const path = (name) => shared("data/faults/tables", name);
const open = (name) => readTable(path(name));
const compare = async (name, options) => compareLearners(await open(name), { learners: "boosting", ...options });

function classRows({ classes, data }) {
  return Object.fromEntries(classes.map((name, at) => [name, data.labels.filter((label) => label === at).length]));
}

test("unequal groups give the pooled detection rate", async () => {
  const { entries } = await compare("grouped-small.csv", { split: "grouped", by: "Src IP", binary: true });
  expect(entries[0].estimates.detectionRate.value).toBeCloseTo(0.298, 2);
});

test("a time split of CICIDS2017's files tests on Friday", async () => {
  expect((await compare("days", { split: "time" })).splits.at(-1).name).toContain("Friday");
});

test.each([
  ["ton-garage-small.csv", { split: "random" }],
  ["onehot-type.csv", {}],
  ["rising-offset.csv", {}],
])("%s scores no better than chance", async (name, options) => {
  const { entries, baseline } = await compare(name, options);
  expect(entries[0].estimates.accuracy.value).toBeLessThan(baseline.estimates.accuracy.value + 0.03);
});

test("a model of CICIDS2017 refuses rows in seconds", async () => {
  const model = await trainFiles(path("days"), { settings: { rounds: 2 } });
  await expect(predictFiles(model, path("python-cicflowmeter.csv"))).rejects.toThrow("has times in seconds");
});

test.each([
  ["rt-iot2022-small.csv", { normal: 75 }],
  ["ctu13-three-class.csv", { Botnet: 199, Normal: 401 }],
  ["attempted.csv", { BENIGN: 200, "DoS Hulk": 100 }],
  ["zeek-small.conn.log.labeled", { Benign: 44, Malicious: 90 }],
  ["iot23-layout.conn.log.labeled", { Benign: 10, Malicious: 180 }],
  ["argus-head.binetflow", { "flow=Malware-UDP-DNS": 19, normal: 18 }],
  ["comment.arff", { n: 1, y: 2 }],
  ["mixq.arff", { n: 1, y: 2 }],
  ["space.arff", { n: 1, y: 1 }],
  ["weight.arff", { n: 1, y: 1 }],
])("%s has its own classes", async (name, rows) => {
  expect(classRows(prepareTable(await open(name)))).toMatchObject(rows);
});

test("a file of CICIoT2023 is labelled by its name, and Weka's quotes are no part of a name", async () => {
  expect(describeTable(await open("Backdoor_Malware.pcap.csv")).classes).toMatchObject([{ name: "Backdoor_Malware" }]);
  expect((await open("mscad-head.csv")).columns[0].name).toBe("Flow Duration");
});

test.each([
  ["header-shuffled.csv", "line 101"],
  ["flows.xlsx", "save it as CSV"],
])("%s is refused with its cause", async (name, message) => {
  await expect(trainFiles(path(name))).rejects.toThrow(message);
});
