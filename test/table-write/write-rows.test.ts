import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { textColumn } from "../../src/table/columns.ts";
import { CSV, csvCell } from "../../src/table/write/text-formats.ts";
import { writeRows } from "../../src/table/write/write-rows.ts";
import { writeTable } from "../../src/table/write/write-table.ts";
import { jsonLines, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const table = {
  source: "test",
  rows: 3,
  columns: [
    textColumn("näme", ['a,"b"', undefined, "=1+1"]),
    { type: "number", name: "x", values: Float32Array.of(0.1, Number.NaN, -7) },
  ],
};
const TEXT = 'näme,x\n"a,""b""",0.1\n,\n\'=1+1,-7\n';

async function written(name, content = table) {
  await writeTable(content, { output: scratch(name) });
  return readFileSync(scratch(name));
}

const parquetRows = (bytes) => parquetReadObjects({ file: Uint8Array.from(bytes).buffer });

test("the ending chooses the format", async () => {
  expect(`${await written("a.CSV")}`).toBe(TEXT);
  expect(`${gunzipSync(await written("a.b.csv.gz"))}`).toBe(TEXT);
  const objects = (x) => [
    { näme: 'a,"b"', x },
    { näme: null, x: null },
    { näme: "=1+1", x: -7 },
  ];
  expect(jsonLines(`${await written("a.jsonl")}`)).toEqual(objects(0.1));
  expect(await parquetRows(await written("a.parquet"))).toEqual(objects(Math.fround(0.1)));
});

test("a table of several row groups and flushes keeps every row in order", async () => {
  const values = Float64Array.from({ length: 70_000 }, (_, row) => row);
  const long = { source: "test", rows: values.length, columns: [{ type: "number", name: "x", values }] };
  expect((await parquetRows(await written("long.parquet", long))).map(({ x }) => x)).toEqual([...values]);
  expect(`${gunzipSync(await written("long.csv.gz", long))}`).toBe(`x\n${values.join("\n")}\n`);
});

test("an empty table keeps its header", async () => {
  expect(`${await written("empty.csv", { ...table, rows: 0 })}`).toBe("näme,x\n");
  expect(await parquetRows(await written("empty.parquet", { ...table, rows: 0 }))).toEqual([]);
});

test("an unknown ending, a missing folder and a failed run leave no file", async () => {
  await expect(written("capture.pcap")).rejects.toThrow(/end its name with/);
  await expect(written("absent/a.csv")).rejects.toThrow(/cannot write .*no such file/);
  const failing = writeRows({ output: scratch("failed.csv") }, table.columns, () => Promise.reject(new Error("no")));
  await expect(failing).rejects.toThrow("no");
  expect(existsSync(scratch("failed.csv"))).toBe(false);
});

test("text stays text in spreadsheets and terminals", () => {
  const cells = ["@SUM(A1)", " =1", "-1", "-1+2", "a;=1", "\x1b[2J"].map(csvCell);
  expect(cells).toEqual(["'@SUM(A1)", "' =1", "-1", "'-1+2", '"a;=1"', "\\u{1b}[2J"]);
});

test("fast numbers keep nine digits, and whole numbers all of theirs", () => {
  const encoder = CSV.encoder([{ name: "x", type: "number" }]);
  const scaled = fc
    .tuple(fc.integer(), fc.integer({ min: -16, max: 6 }))
    .map(([digits, power]) => digits * 10 ** power);
  const edges = fc.constantFrom(0.99999999999999, 9999.999999999, 1999999999.99999, 2 ** 31, 1e-4, 1e8);
  const check = (value) => {
    encoder.numbers(Float64Array.of(value), Int32Array.of(0));
    encoder.endRow();
    const text = `${encoder.take().bytes}`.trimEnd();
    expect(text).toMatch(/^-?(0|[1-9]\d*)(\.\d*[1-9])?(e[+-]\d+)?$/);
    expect(Math.abs(text - value)).toBeLessThanOrEqual(Number.isInteger(value) ? 0 : 5.1e-9 * Math.abs(value));
  };
  const values = fc.oneof(scaled, edges, fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }));
  fc.assert(fc.property(values, check), { seed: 1, numRuns: 5000 });
});
