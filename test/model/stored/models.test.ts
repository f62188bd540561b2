import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeModel, detectorSettings, predictFiles } from "weir-ids";
import { ROOT } from "../../support/weir.ts";
import { storedFile } from "./format-1.ts";
import { STORED_MODELS, storedModel } from "./format-2.ts";

test.each(Object.keys(STORED_MODELS))("a stored %s model predicts as it did when written", async (name) => {
  const { table, probabilities: before } = STORED_MODELS[name];
  const { probabilities } = await predictFiles(await decodeModel(storedModel(name)), storedFile(table));
  expect([...probabilities.subarray(0, before.length)]).toEqual(before.map((value) => expect.closeTo(value, 4)));
});

test("a detector of format 1 keeps its thresholds and allowances", async () => {
  expect(detectorSettings(await decodeModel(storedModel("detector")))).toMatchObject({
    thresholds: { "port-scan": 0.6 },
    allowances: [{ host: "192.0.2.1", packets: [10, 20, 30] }],
  });
});

test("a model of format 2 keeps its threshold and time-outs", async () => {
  const model = await decodeModel(storedModel("threshold"));
  expect(model).toMatchObject({ threshold: { falseAlarmRate: 0.45 }, timeouts: { idleTimeout: 30 } });
  const { predicted, attackScores } = await predictFiles(model, storedFile("rows.csv"));
  const flagged = Array.from(predicted, (label) => model.classes[label] !== "normal");
  expect(flagged).toEqual(Array.from(attackScores, (score) => score > model.threshold.attackScore));
});

test("every kind of predictor is in some stored model", () => {
  const files = readdirSync(`${ROOT}/src/model`, { recursive: true, encoding: "utf8" });
  const kinds = files.flatMap((path) => /([\w-]+)\.predictor\.ts$/.exec(path)?.[1] ?? []);
  const stored = Buffer.concat(Object.keys(STORED_MODELS).map(storedModel));
  expect(kinds).toContain("trees");
  expect(kinds.filter((kind) => !stored.includes(`"kind":"${kind}"`))).toEqual([]);
});
