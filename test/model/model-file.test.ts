import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pack, unpack } from "../../src/model/container.ts";
import { encodeTable } from "../../src/model/encoding.ts";
import { decodeModel, encodeModel, loadModel } from "../../src/model/model-file.ts";
import { predictTable } from "../../src/model/predict.ts";
import { countSeenRows } from "../../src/model/seen-rows.ts";
import { readTable } from "../../src/table/read-table.ts";
import { plain } from "../table/support.ts";

const STORED = join(import.meta.dirname, "fixtures/version-1.weir");
const bytes = readFileSync(STORED);
const table = await readTable(join(import.meta.dirname, "fixtures/version-1.csv"));

test("a model of format version 1 opens, predicts and knows its training rows", async () => {
  const model = await loadModel(STORED);
  const { classes, predicted } = predictTable(model, table);
  expect([...predicted].map((index) => classes[index])).toEqual(plain(table).label);
  expect(model.normalClass).toBe("normal");
  expect(countSeenRows(model, encodeTable(model.columns, table))).toEqual({ rows: 24, exact: true });
});

test("saving a loaded model changes no byte", async () => {
  const once = encodeModel(await loadModel(STORED));
  expect(Buffer.compare(encodeModel(await decodeModel(once)), once)).toBe(0);
});

test("arrays and non-finite numbers survive, at any alignment", () => {
  const value = {
    odd: Uint8Array.of(1, 2, 3),
    wide: [Float64Array.of(0.1).subarray(0)],
    limits: [-Infinity, Number.NaN],
  };
  const shifted = Buffer.concat([Buffer.of(0), pack(value)]).subarray(1);
  expect(unpack(shifted)).toEqual(value);
});

test.each([
  ["another kind of file", Buffer.from("a,b\n1,2\n"), /not a Weir model/],
  ["a cut-off file", bytes.subarray(0, -8), /copy it again/],
  ["a changed byte", Buffer.from(bytes).fill(0x5a, 100, 101), /checksum/],
  ["a later format", Buffer.from(bytes).fill(3, 8, 9), /version 3.*update Weir/],
  ["an array past the end", pack({ a: { $array: "f64", offset: 0, length: 2 ** 40 } }), /past its end/],
  ["an unknown predictor", pack({ ...unpack(bytes), predictor: { kind: "../x", state: 0 } }), /does not know/],
  ["a missing part", pack({ ...unpack(bytes), classes: undefined }), /malformed at classes/],
])("refuses %s", async (_, content, message) => {
  await expect(decodeModel(content)).rejects.toThrow(message);
});
