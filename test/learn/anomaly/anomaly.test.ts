import { expect, test } from "vitest";
import { compareLearners, evaluateModel, explainModel, predictTable, Random, trainModel } from "weir-ids";
import { tableOf } from "../../support/tables.ts";

/** Bytes follow packets. A tunnel breaks that with values that are each usual, and a flood is far out. */
function traffic(seed, counts) {
  const random = new Random(seed);
  const label = Object.entries(counts).flatMap(([name, count]) => Array(count).fill(name));
  const sizes = label.map((name) => random.normal() + (name === "flood" ? 9 : 0));
  const packets = sizes.map((size, row) => Math.exp(3 + (label[row] === "tunnel" ? Math.sign(size) * 1.5 : size)));
  const bytes = sizes.map((size, row) =>
    Math.exp(8 + (label[row] === "tunnel" ? -Math.sign(size) * 1.5 : size) + random.normal() / 10),
  );
  const proto = label.map((name) => (name === "gre" ? name : random.pick(["tcp", "udp"])));
  return tableOf({ packets, bytes, noise: label.map(() => random.normal()), proto, label });
}

const unseen = traffic(2, { normal: 3000, flood: 50, tunnel: 50, gre: 50 });
const flaggedShares = ({ predicted, classes }) =>
  [3000, 3050, 3100, 3150].map((end, at) => {
    const rows = predicted.subarray(at && end - 50, end);
    return rows.filter((label) => classes[label] !== "normal").length / rows.length;
  });

test("from unlabelled rows it finds far values, odd pairs of usual values and new categories", async () => {
  const { columns, ...rest } = traffic(1, { normal: 6000 });
  const model = await trainModel({ ...rest, columns: columns.slice(0, -1) }, { learner: "anomaly" });
  expect(model.classes).toEqual(["anomaly", "normal"]);
  const [falseAlarms, ...found] = flaggedShares(predictTable(model, unseen));
  expect(found).toEqual([1, 1, 1]);
  expect(falseAlarms).toBeGreaterThan(0.004);
  expect(falseAlarms).toBeLessThan(0.025);
  expect((await evaluateModel(model, unseen)).detection.detectionRate).toBe(1);
  const { contributions } = await explainModel(model, unseen);
  const blamed = (row) => contributions.toSorted((a, b) => b.values[row] - a.values[row])[0].name;
  expect([blamed(3060), blamed(3110)]).toEqual([expect.stringMatching(/packets|bytes/), "proto"]);
});

test("attack rows in the table change nothing", async () => {
  const scores = async (counts) => {
    const model = await trainModel(traffic(1, counts), { learner: "anomaly", drop: ["noise", "proto", "bytes"] });
    return predictTable(model, unseen).probabilities;
  };
  expect(await scores({ normal: 500, flood: 300 })).toEqual(await scores({ normal: 500 }));
});

test("it says when it has too few rows for its rate, and refuses a table with no normal ones", async () => {
  const notices = [];
  await trainModel(traffic(1, { normal: 100 }), { learner: "anomaly", onNotice: (notice) => notices.push(notice) });
  expect(notices.join()).toContain("more false alarms");
  await expect(trainModel(traffic(1, { flood: 9, gre: 9 }), { learner: "anomaly" })).rejects.toThrow("--normal");
});

test("a table wider than one mixture is still judged in every column", async () => {
  const random = new Random(1);
  const wide = (rows, odd) =>
    tableOf(
      Object.fromEntries(
        Array.from({ length: 200 }, (_, at) => [
          `x${at}`,
          Array.from({ length: rows }, () => (at % 99 ? 0 : random.normal()) + (at === odd) * 50),
        ]),
      ),
    );
  const model = await trainModel(wide(800), { learner: "anomaly" });
  for (const odd of [0, 159, 160, 199]) expect([...predictTable(model, wide(2, odd)).predicted]).toEqual([0, 0]);
});

test("hybrid names the attacks that it knows, and calls the others anomalies", async () => {
  const model = await trainModel(traffic(1, { normal: 3000, flood: 200 }), { learner: "hybrid" });
  const { predictions, contributions } = await explainModel(model, unseen);
  expect([3010, 3060, 3110].map((row) => model.classes[predictions.predicted[row]])).toEqual([
    "flood",
    "anomaly",
    "anomaly",
  ]);
  expect(contributions.toSorted((a, b) => b.values[3110] - a.values[3110])[0].name).toBe("proto");
});

test("a family that resembles no other is missed by boosting, and found by anomaly alone, beside it and in a stack", async () => {
  const learners =
    "boosting(rounds=20),anomaly,hybrid(supervised=boosting(rounds=20)),stacking(base=anomaly final=logistic folds=2)";
  const table = traffic(1, { normal: 2000, flood: 100, tunnel: 100, gre: 100 });
  const { splits, entries } = await compareLearners(table, { learners, split: "family", threads: 1 });
  const found = entries.map(
    ({ figures }) => figures.detectionRate.values[splits.findIndex(({ name }) => name === "gre")],
  );
  expect(found[0]).toBeLessThan(0.1);
  expect(Math.min(...found.slice(1))).toBeGreaterThan(0.8);
});
