import { existsSync, readFileSync } from "node:fs";
import { Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { textColumn } from "../../../src/table/columns.ts";
import { CSV, csvCell } from "../../../src/table/write/text-formats.ts";
import { writeRows } from "../../../src/table/write/write-rows.ts";
import { writeTable } from "../../../src/table/write/write-table.ts";
import { jsonLines, scratchFolder } from "../../support/weir.ts";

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

test("Parquet gives back any cells, however many are distinct or missing", async () => {
  const columns = ["whole", "number", "text"].map((type) => ({ name: type, type }));
  const cell = fc.record({
    whole: fc.option(fc.oneof(fc.integer({ min: -2, max: 2 }), fc.maxSafeInteger())),
    number: fc.option(fc.double({ noNaN: true }).map((value) => value + 0)),
    text: fc.option(fc.string({ unit: "grapheme" })),
  });
  const check = async (cells, count) => {
    const given = Array.from({ length: count }, (_, row) => cells[(row * row) % cells.length]);
    await writeRows({ output: scratch("any.parquet") }, columns, async ({ rows }) => {
      for (const { whole, number, text } of given) {
        rows.number(whole ?? Number.NaN);
        rows.number(number ?? Number.NaN);
        rows.text(text ?? undefined);
        rows.endRow();
      }
    });
    const read = await parquetRows(readFileSync(scratch("any.parquet")));
    expect(read).toEqual(given.map((row) => ({ ...row, whole: row.whole === null ? null : BigInt(row.whole) })));
  };
  const cells = fc.oneof(
    fc.array(cell, { minLength: 1 }),
    fc.array(cell, { minLength: 1, maxLength: 600, size: "max" }),
  );
  const examples = [[[{ whole: null, number: null, text: null }], 8193]];
  await fc.assert(fc.asyncProperty(cells, fc.nat(700), check), { seed: 1, numRuns: 40, examples });
});

test("a stream that fails ends the run, and one that stalls holds it back", async () => {
  let pieces = 0;
  const megabytes = async ({ rows, flush }) => {
    for (pieces = 0; pieces < 100; pieces++) {
      rows.text("x".repeat(1 << 20));
      rows.endRow();
      await flush();
    }
  };
  const stalled = [];
  const output = new Writable({
    write(_chunk, _encoding, done) {
      stalled.push(done);
    },
  }).on("error", () => {});
  const run = writeRows({ output }, [{ name: "x", type: "text" }], megabytes);
  await setImmediate();
  stalled[0](new Error("full"));
  await expect(run).rejects.toThrow("full");
  expect(pieces).toBeLessThan(10);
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

test("repeated names are numbered as on reading, and keep their spaces", async () => {
  const columns = ["a", " a", "a", "a.1"].map((name) => ({ type: "number", name, values: Float32Array.of(1) }));
  const content = { source: "test", rows: 1, columns };
  const rows = [
    ...jsonLines(`${await written("n.jsonl", content)}`),
    ...(await parquetRows(await written("n.parquet", content))),
  ];
  expect(rows.map(Object.keys)).toEqual(Array(2).fill(["a", " a", "a.1", "a.1.1"]));
});
