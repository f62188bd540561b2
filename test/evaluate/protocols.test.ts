import { expect, test } from "vitest";
import { compareLearners, evaluateModel, Random, textColumn, trainModel } from "weir-ids";
import { rowTimes } from "../../src/evaluate/row-times.ts";
import { DATA_SETS } from "../../src/table/data-sets.ts";
import { tableOf } from "../support/tables.ts";

const random = new Random(1);
const column = (rows, valueAt) => Array.from({ length: rows }, (_, row) => valueAt(row));
const learners = "extra-trees(trees=10)";
const accuracy = async (table, options) =>
  (await compareLearners(table, { learners, ...options })).entries[0].figures.accuracy.mean;

test("repeated rows of pure noise look learnable only under the random split, which says so", async () => {
  const [values, labels] = [column(100, () => random.normal()), column(100, () => random.pick(["normal", "flood"]))];
  const table = tableOf({ x: column(600, (row) => values[row % 100]), label: column(600, (row) => labels[row % 100]) });
  expect(await accuracy(table, {})).toBeLessThan(0.7);
  const { entries, splits } = await compareLearners(table, { learners, split: "random" });
  expect(entries[0].figures.accuracy.mean).toBeGreaterThan(0.9);
  expect(splits[0].seenInTraining).toBeGreaterThan(100);
});

test("says when most of a class is copies of one row", async () => {
  const x = column(300, (row) => (row % 2 === 0 && row > 40 ? -1 : row));
  const notices = [];
  const table = tableOf({ x, label: column(300, (row) => (row % 2 ? "normal" : "flood")) });
  await compareLearners(table, { learners, onNotice: (notice) => notices.push(notice) });
  expect(notices).toEqual([expect.stringContaining('Over half of "flood" is copies of one row')]);
});

test("a grouped split exposes a model that has only learned its hosts", async () => {
  const host = (row) => row % 40;
  const table = tableOf({
    src_ip: column(400, (row) => `10.0.0.${host(row)}`),
    x: column(400, (row) => host(row) + random.float() / 10),
    label: column(400, (row) => (host(row) % 2 ? "flood" : "normal")),
  });
  expect(await accuracy(table, {})).toBeGreaterThan(0.9);
  expect(await accuracy(table, { split: "grouped", by: "src_ip" })).toBeLessThan(0.5);
});

test("a time-ordered split follows the time column, not the file's order", async () => {
  const day = (row) => 1 + (row % 10);
  const table = tableOf({
    timestamp: column(200, (row) => `2026-01-${`${day(row)}`.padStart(2, "0")} 09:00:00`),
    x: column(200, (row) => day(row) + random.float()),
    label: column(200, (row) => (day(row) > 8 ? "flood" : "normal")),
  });
  expect(await accuracy(table, { split: "time", testShare: 0.2 })).toBe(0);
});

const inFiles = (names, label = (row) => (row % 2 ? "flood" : "normal")) => ({
  ...tableOf({ x: column(20 * names.length, () => random.normal()), label: column(20 * names.length, label) }),
  files: textColumn(
    "file",
    column(20 * names.length, (row) => names[Math.floor(row / 20)]),
  ),
});
const splitNames = async (table, options) =>
  (await compareLearners(table, { learners, ...options })).splits.map(({ name }) => name);

test("a time-ordered split follows the dates in files' names, and is refused where nothing tells the time", async () => {
  const dated = inFiles(["a-2026-03-01.csv", "b-2026-01-31.csv", "c-2026-02-01.csv"]);
  expect(await splitNames(dated, { split: "time", testShare: 0.33 })).toEqual(["fold 1: a-2026-03-01.csv"]);
  const undated = inFiles(["Friday.csv", "Monday.csv"]);
  await expect(splitNames(undated, { split: "time" })).rejects.toThrow("--split order");
  expect(await splitNames(undated, { split: "order", testShare: 0.5 })).toEqual(["fold 1: Monday.csv"]);
});

test("a split by file tests each file in turn", async () => {
  expect(await splitNames(inFiles(["a/x.csv", "b/x.csv"]), { split: "file" })).toEqual(["a/x.csv", "b/x.csv"]);
  await expect(splitNames(inFiles(["x.csv"]), { split: "file" })).rejects.toThrow("two or more files");
});

test("leaving out a family shows which attacks resemble the others", async () => {
  const centres = { normal: 0, loud: 10, louder: 20, quiet: -10 };
  const label = column(400, (row) => Object.keys(centres)[row % 4]);
  const table = tableOf({ x: label.map((name) => centres[name] + random.normal()), label });
  const { splits, entries } = await compareLearners(table, { learners, split: "family" });
  expect(splits.map(({ name, familyRows, trainRows }) => [name, familyRows, trainRows])).toEqual([
    ["loud", 100, 280],
    ["louder", 100, 280],
    ["quiet", 100, 280],
  ]);
  expect(entries[0].figures.detectionRate.values.slice(1)).toEqual([1, 0]);
});

test("steps, resampling and a nested search see training rows only", async () => {
  const label = column(120, (row) => (row % 2 ? "flood" : "normal"));
  const noise = Object.fromEntries(column(300, (at) => [`n${at}`, column(120, () => random.normal())]));
  const sizes = [];
  const { entries } = await compareLearners(tableOf({ ...noise, label }), {
    learners: "forest(trees=10 select=fcbf depth=1|3)",
    nested: true,
    folds: 3,
    repeats: 2,
    resample: (data) => sizes.push(data.features.rows) && data,
  });
  expect(new Set(sizes)).toEqual(new Set([80]));
  expect(entries[0].chosen).toHaveLength(6);
  expect(entries[0].figures.features.max).toBeLessThan(300);
  expect(entries[0].figures.accuracy.mean).toBeLessThan(0.62);
  expect(entries[0].pooled.rows).toBe(120);
});

test("a model of one CIC data set is scored on another by attack family", async () => {
  const [older, newer] = ["CICIDS2017", "CSE-CIC-IDS2018"].map((name) => DATA_SETS.find((set) => set.name === name));
  const flows = ({ signature }, names) =>
    tableOf({
      ...Object.fromEntries(signature.map((name) => [name, column(90, () => 0)])),
      x: column(90, (row) => 10 * (row % 3) + random.normal()),
      Label: column(90, (row) => names[row % 3]),
    });
  const train = flows(older, ["BENIGN", "DoS Hulk", "FTP-Patator"]);
  const tested = flows(newer, ["Benign", "DoS attacks-Hulk", "FTP-BruteForce"]);
  const options = { learner: "forest", drop: older.signature };
  const evaluation = await evaluateModel(await trainModel(train, options), tested);
  expect(evaluation).toMatchObject({ scoredBy: "families", accuracy: 1, unseenClasses: [] });
  expect(evaluation.perClass.map(({ name }) => name)).toEqual(["BENIGN", "DoS", "Brute Force"]);
  expect(await accuracy(train, { ...options, test: tested })).toBe(1);
});

test.each([
  [["2026-01-02T10:00:00+02:00", "2026-01-02 09:00", "2026/01/03"]],
  [["2/1/2026 9:00", "13/1/2026 8:00", "1/2/2026 7:00"]],
  [["1/13/2026 12:30 AM", "1/13/2026 11:00 AM", "1/13/2026 1:00:05.5 PM", "2/1/2026"]],
  [["3/7/2017 8:55", "3/7/2017 12:10", "3/7/2017 1:05", "4/7/2017 9:00"], "CICIDS2017"],
])("the times %j rise", (texts, dataSet) => {
  const times = [...rowTimes(textColumn("time", texts), "rows.csv", dataSet)];
  expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
});

test.each([
  [["1/2/2026", "2/1/2026"], /day or month first/],
  [["2026-01-01", "soon"], /no time in row 2/],
  [["2026-01-01", undefined], /no time in row 2/],
])("the times %j are refused", (texts, message) => {
  expect(() => rowTimes(textColumn("time", texts), "rows.csv")).toThrow(message);
});

test("a candidate with columns of its own sees no others", async () => {
  const table = tableOf({
    signal: column(200, (row) => (row % 2) + random.float() / 2),
    noise: column(200, () => random.normal()),
    label: column(200, (row) => (row % 2 ? "flood" : "normal")),
  });
  const only = (name) => ({ learners: [{ learner: "forest", columns: [name] }] });
  expect(await accuracy(table, only("signal"))).toBe(1);
  expect(await accuracy(table, only("noise"))).toBeLessThan(0.7);
  await expect(accuracy(table, only("label"))).rejects.toThrow("no feature called");
  await expect(accuracy(table, { test: table, dropRepeats: true })).rejects.toThrow("every row");
});

test("a chooser of features sees each training part once, however many candidates share it", async () => {
  const table = tableOf({
    noise: column(200, () => random.normal()),
    signal: column(200, (row) => (row % 2) + random.float() / 2),
    label: column(200, (row) => (row % 2 ? "flood" : "normal")),
  });
  const seen = [];
  const columns = async ({ labels }) => {
    seen.push(labels.length);
    return [0];
  };
  const sharing = ["forest", "extra-trees"].map((learner) => ({ learner, columns }));
  expect(await accuracy(table, { learners: sharing, folds: 2 })).toBeLessThan(0.7);
  expect(seen).toEqual([100, 100]);
});

test("a candidate that diverges is named, and the others keep their results", async () => {
  const table = tableOf({
    x: column(200, (row) => (row % 2) + random.float() / 2),
    label: column(200, (row) => (row % 2 ? "flood" : "normal")),
  });
  const compare = (rates) => compareLearners(table, { learners: `mlp(epochs=5 rate=${rates})`, folds: 2 });
  const { entries, failures } = await compare("1000|0.003");
  expect(entries.map(({ point }) => point.rate)).toEqual(["0.003"]);
  expect(failures).toMatchObject([{ name: "mlp epochs=5 rate=1000", reason: expect.stringContaining("diverged") }]);
  await expect(compare("1000")).rejects.toThrow("mlp epochs=5 rate=1000: ");
});
