import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import {
  compareLearners,
  comparisonReport,
  evaluateModel,
  evaluationReport,
  explainModel,
  explanationReport,
  readTable,
  trainModel,
} from "weir-ids";
import { csv, tableFiles } from "../table/support.ts";

const { path, file } = tableFiles();
const FOLDER = "Acme, Inc";
mkdirSync(path(FOLDER));

test.each([[["a.csv"]], [["a.csv", "b, c.csv"]]])("models and reports name %j without their folder", async (names) => {
  const rows = csv("size,label", 60, (row) => `${(row * 7) % 60},${(row * 7) % 60 < 30 ? "normal" : "scan"}`);
  const table = await readTable(names.map((name) => file(rows, `${FOLDER}/${name}`)));
  const model = await trainModel(table, { learner: "logistic" });
  expect(model.provenance.sources).toEqual(names);
  for (const report of [
    evaluationReport(await evaluateModel(model, table)),
    explanationReport(await explainModel(model, table)),
    comparisonReport(await compareLearners(table, { learners: "logistic", test: table })),
  ]) {
    expect(report.title).toContain(` on ${names.join(", ")}`);
    expect(JSON.stringify(report)).not.toContain("Acme");
  }
});
