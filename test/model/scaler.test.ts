import { expect, test } from "vitest";
import { featureRows } from "../../src/model/features.ts";
import { fitScaler, restoreScaler } from "../../src/model/scaler.ts";
import { countSeenRows, rememberRows } from "../../src/model/seen-rows.ts";

const features = (columns, categoryCounts = columns.map(() => 0)) => ({
  rows: columns[0].length,
  columns: columns.map((values) => Float32Array.from(values)),
  categoryCounts,
});
const near = (values) => values.map((value) => expect.closeTo(value, 5));

test.each([
  ["standard", [1, 3, Number.NaN], [-1, 1, 0]],
  ["min-max", [2, 4, 12, Number.NaN], [0, 0.2, 1, 0.4]],
  ["none", [2, 4, Number.NaN], [2, 4, 3]],
  ["robust", [-99, 0, 99], [-Math.sqrt(1.5), 0, Math.sqrt(1.5)]],
])("%s scaling, with the mean for missing values", (scaling, values, scaled) => {
  expect([...fitScaler(features([values]), { scaling }).transform(features([values]))]).toEqual(near(scaled));
});

test("new values cannot move a constant column, and are held in range in others", () => {
  const scaler = fitScaler(
    features([
      [5, 5],
      [0, 1],
    ]),
  );
  expect([...scaler.transform(features([[1e30], [1e30]]))]).toEqual([0, 8]);
});

test("the commonest categories get an output each, also after storing", () => {
  const data = features([[2, 0, 2, 1, 0, Number.NaN]], [3]);
  const scaler = restoreScaler(fitScaler(data, { oneHot: 2 }).store(), 1);
  expect([...scaler.transform(data)]).toEqual([0, 1, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0]);
  expect(() => restoreScaler(scaler.store(), 2)).toThrow(/does not match/);
});

test("a large table is remembered by a bounded sample, which estimates the overlap", () => {
  const range = (start, length) => features([Float32Array.from({ length }, (_, row) => start + row)]);
  const seenRows = rememberRows(range(0, 400_000));
  const { rows, exact } = countSeenRows({ seenRows }, range(370_000, 100_000));
  expect([seenRows.hashes.length, exact]).toEqual([2 ** 17, false]);
  expect(Math.abs(rows - 30_000)).toBeLessThan(1000);
});

test("the signed logarithm is right to the last bit over the whole range", () => {
  const column = Array.from({ length: 5001 }, (_, at) => Math.fround((-1) ** at * 10 ** (at / 110 - 8)));
  const unscaled = { logarithm: true, centre: 0, factor: 1, fill: 0, limit: 100 };
  const logarithms = column.map((value) => Math.sign(value) * Math.log(1 + Math.abs(value)));
  expect([...restoreScaler({ features: [unscaled] }, 1).transform(features([column]))]).toEqual(
    logarithms.map(Math.fround),
  );
});

test("many rows are scaled as each is alone, with zeros for padding", () => {
  const column = (valueAt) => Array.from({ length: 1025 }, (_, row) => valueAt(row));
  const data = features([column((row) => row % 3), column((row) => row ** 2)], [3, 0]);
  const scaler = fitScaler(data);
  const alone = column((row) => [...scaler.transform(featureRows(data, [row])), 0]);
  expect([...scaler.transform(data, { stride: 5, into: new Float32Array(5 * 1025).fill(9) })]).toEqual(alone.flat());
});

test.each([999, 1000])("many rows are taken in the order given, up to row %i of 1,000", (last) => {
  const data = features([1, -1].map((sign) => Array.from({ length: 1000 }, (_, row) => sign * (row + 1))));
  const rows = Array.from({ length: 333 }, (_, at) => last - 3 * at);
  const taken = featureRows(data, rows).columns.map((column) => [...column]);
  expect(taken).toEqual(data.columns.map((column) => rows.map((row) => column[row] ?? Number.NaN)));
});
