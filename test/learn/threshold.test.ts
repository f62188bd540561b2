import { expect, test } from "vitest";
import { compareLearners, evaluateModel, Random, trainModel } from "weir-ids";
import { tableOf } from "../support/tables.ts";
import { jsonLines, weir } from "../support/weir.ts";
import { csv, tableFiles } from "../table/support.ts";

const { path, file } = tableFiles();

/** The classes overlap, so the likeliest class gives about one false alarm in six. */
function overlapping(rows, seed, copies = 1) {
  const random = new Random(seed);
  const label = Array.from({ length: rows }, (_, row) => (row % 2 ? "dos" : "normal"));
  const x = label.map((name) => random.normal() + (name === "dos" ? 2 : 0));
  const repeat = (values) => Array(copies).fill(values).flat();
  return tableOf({ x: repeat(x), noise: repeat(label.map(() => random.normal())), label: repeat(label) });
}

const unseen = overlapping(20_000, 2);

test.each([
  ["logistic", {}, 1],
  ["anomaly", {}, 1],
  // It remembers every row, so a threshold fitted on rows that it saw, or on their copies, would be far too low.
  ["forest", { trees: 50 }, 3],
])("a threshold for 5%% gives about that on new rows, with %s", async (learner, settings, copies) => {
  const model = await trainModel(overlapping(3000, 1, copies), { learner, settings, falseAlarmRate: 0.05 });
  const { falseAlarmRate } = (await evaluateModel(model, unseen)).detection;
  expect(falseAlarmRate).toBeGreaterThan(0.025);
  expect(falseAlarmRate).toBeLessThan(0.08);
});

test("compare fits a threshold in each fold", async () => {
  const { entries } = await compareLearners(overlapping(6000, 1), { learners: "logistic", falseAlarmRate: 0.02 });
  expect(entries[0].estimates.falseAlarmRate.value).toBeCloseTo(0.02, 1.7);
});

test("a rate that the rows cannot support is refused", async () => {
  await expect(trainModel(overlapping(1000, 1), { falseAlarmRate: 0.001 })).rejects.toThrow("about 6,000 normal rows");
});

test("predict follows the stored threshold, gives the attack score, and passes columns through as they were", () => {
  const { values } = overlapping(1000, 1).columns[0];
  const id = (row) => `00${row}`;
  const table = file(
    csv("id,Src IP,x,label", 1000, (row) => [id(row), `10.0.0.${row % 9}`, values[row], row % 2 ? "dos" : "normal"]),
  );
  const trained = weir([
    "train",
    table,
    "-o",
    path("m.weir"),
    "--learner",
    "logistic",
    "--false-alarm-rate",
    "2%",
    "--json",
  ]);
  const { attackScore } = JSON.parse(trained.stdout).threshold;
  expect(attackScore).toBeGreaterThan(0.7);
  const rows = jsonLines(
    weir(["predict", path("m.weir"), table, "--attack-score", "--keep", "id,Src IP", "--json"]).stdout,
  );
  expect(rows[7]).toMatchObject({ id: "007", "Src IP": "10.0.0.7" });
  const clear = rows.filter((row) => Math.abs(row.attack_score - attackScore) > 1e-4);
  expect(clear.map((row) => row.prediction)).toEqual(
    clear.map((row) => (row.attack_score > attackScore ? "dos" : "normal")),
  );
});
