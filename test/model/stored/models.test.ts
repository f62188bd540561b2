import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { decodeModel, detectorSettings, predictFiles } from "weir-ids";
import { ROOT } from "../../support/weir.ts";
import { STORED_MODELS, storedFile, storedModel } from "./format-1.ts";

test.each(Object.keys(STORED_MODELS))("a %s model of format 1 predicts as it did when written", async (name) => {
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

test("every kind of predictor is in some stored model", () => {
  const files = readdirSync(`${ROOT}/src/model`, { recursive: true, encoding: "utf8" });
  const kinds = files.flatMap((path) => /([\w-]+)\.predictor\.ts$/.exec(path)?.[1] ?? []);
  const stored = Buffer.concat(Object.keys(STORED_MODELS).map(storedModel));
  expect(kinds).toContain("trees");
  expect(kinds.filter((kind) => !stored.includes(`"kind":"${kind}"`))).toEqual([]);
});
