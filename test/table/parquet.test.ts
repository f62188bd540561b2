import { spawnSync } from "node:child_process";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { readTable } from "weir-ids";
import { ByteWriter, writeMetadata } from "../../src/table/parquet/internals.ts";
import { cappedNode } from "../cli/caps.ts";
import { WEIR } from "../support/weir.ts";
import { tableFiles } from "./support.ts";

const { read } = tableFiles();
const ROWS = 3000;
const column = (valueAt) => Array.from({ length: ROWS }, (_, row) => valueAt(row));
const saved = (columnData, options) => Buffer.from(parquetWriteBuffer({ columnData, ...options }));

test("reads gaps, dictionaries, long integers and nested values across pages and row groups", async () => {
  const proto = column((row) => (row % 7 === 0 ? null : `p${row % 3}`));
  const id = column((row) => (row % 5 === 0 ? null : (row - 1500) * 2 ** 33 + row));
  const late = column((row) => (row < 2500 ? `${row % 4}` : "none"));
  const ports = column((row) => (row % 4 === 0 ? null : [80, row].slice(row % 3)));
  const data = { proto, id: id.map((value) => (value === null ? null : BigInt(value))), late, ports };
  const schema = [
    { name: "root", num_children: 4 },
    { name: "proto", type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "OPTIONAL" },
    { name: "id", type: "INT64", repetition_type: "OPTIONAL" },
    { name: "late", type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "REQUIRED" },
    { name: "ports", converted_type: "LIST", repetition_type: "OPTIONAL", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    { name: "element", type: "INT32", repetition_type: "OPTIONAL" },
  ];
  const columnData = Object.entries(data).map(([name, data]) => ({ name, data }));
  expect((await read(saved(columnData, { schema, rowGroupSize: 1700, pageSize: 500 }))).values).toEqual({
    proto,
    id: id.map((value) => value ?? Number.NaN),
    late,
    ports: ports.map((list) => list && JSON.stringify(list)),
  });
});

/** The run that says 1,500 times "the first of two values", as a doubled length in 7-bit groups and then the value. */
const FIRST_RUN = Buffer.of(0xb8, 0x17, 0);

function withFirstRun(bytes) {
  const data = column((row) => (row < 1500 ? "tcp" : "udp"));
  const file = saved([{ name: "proto", data }], { codec: "UNCOMPRESSED", rowGroupSize: ROWS });
  file.set(bytes, file.indexOf(FIRST_RUN));
  return file;
}

test.each([
  ["two billion repeats", [0xfe, 0xff, 0xff, 0xff, 0x0f, 0], /damaged.*a run is longer than its page/],
  ["a packed run of billions", [0xff, 0xff, 0xff, 0xff, 0x01, 0], /damaged.*a run is longer than its page/],
  ["a run that stops short", [0x02, 0x01, 0x03], /damaged.*a page ends early/],
  ["a value that is not in the dictionary", [0xb8, 0x17, 9], /damaged.*dictionary/],
])("refuses a page with %s", async (_, bytes, message) => {
  await expect(read(withFirstRun(bytes))).rejects.toThrow(message);
});

/** Thrift for a number and then a list of 30 million lists, of which the first is as long again. */
const HUGE_LISTS = Buffer.of(0x15, 0, 0x19, 0xf9, 0x80, 0x87, 0xa7, 0x0e, 0xf9, 0x80, 0x87, 0xa7, 0x0e);
const footerStart = (file) => file.length - 8 - file.readUInt32LE(file.length - 8);

test.each([
  ["its footer", footerStart],
  ["a page's header", () => "PAR1".length],
])("refuses a file when %s claims a list that it has no room for", async (_, startIn) => {
  const file = saved([{ name: "port", data: [80, 443] }]);
  file.set(HUGE_LISTS, startIn(file));
  await expect(read(file)).rejects.toThrow(/damaged.*metadata claims more than it holds/);
});

/** A file that is only a footer, with one row group. */
function claimingRows(rows, names) {
  const out = new ByteWriter();
  const leaves = names.map((name) => ({ name, type: "INT32", repetition_type: "REQUIRED" }));
  const schema = [{ name: "root", num_children: leaves.length }, ...leaves];
  const row_groups = [{ columns: [], total_byte_size: 0n, num_rows: rows }];
  writeMetadata(out, { version: 2, schema, num_rows: rows, row_groups, metadata_length: 0 });
  return Buffer.concat([Buffer.from("PAR1"), out.getBytes(), Buffer.from("PAR1")]);
}

test.each([
  ["it has no columns", [], /damaged.*rows but no columns/],
  ["all its columns are skipped", ["id"], /damaged.*lacks column id/],
])("does not take a file's word for a billion rows when %s", async (_, names, message) => {
  const reading = read(claimingRows(10n ** 9n, names), { skip: () => true });
  await expect(reading.then(({ table }) => table.rows)).rejects.toThrow(message);
});

test("reads pyarrow's LZ4 when a column has no values", async () => {
  const { columns } = await readTable(`${import.meta.dirname}/fixtures/lz4.parquet`);
  expect(columns.map(({ values }) => [...values])).toEqual([
    [Number.NaN, Number.NaN],
    [80, 443],
  ]);
});

test("reads places in a dictionary at every width", async () => {
  const rows = 70_003;
  const sizes = Array.from({ length: 17 }, (_, bits) => 2 ** bits + Number(bits > 0) * (bits % 3));
  const columnData = sizes.map((size) => ({
    name: `of ${size}`,
    type: "INT32",
    encoding: "RLE_DICTIONARY",
    data: Array.from({ length: rows }, (_, row) => ((row * 7919) % size) - 5),
  }));
  const { values } = await read(saved(columnData, { rowGroupSize: rows }));
  expect(values).toEqual(Object.fromEntries(columnData.map(({ name, data }) => [name, data])));
});

test("reads Snappy's long literals and its copies that overlap themselves", async () => {
  const data = column((row) => "abcdefghijklmnopqrstu".slice(0, 1 + (row % 21)).repeat(1 + (row % 40)) + row);
  data.push(column((at) => ((at * at * 2654435761) % 2 ** 31).toString(36)).join("é"));
  expect((await read(saved([{ name: "text", data }], { codec: "SNAPPY" }))).values.text).toEqual(data);
});

test("refuses a Snappy copy from before its page", async () => {
  const file = saved([{ name: "text", data: ["x".repeat(200)] }], { codec: "SNAPPY" });
  // A copy of 64 bytes from one byte back.
  file[file.indexOf(Buffer.of(0xfe, 1, 0)) + 2] = 1;
  await expect(read(file)).rejects.toThrow(/damaged/);
});

test.each([
  ["MILLIS", 1n],
  ["MICROS", 1000n],
  ["NANOS", 1_000_000n],
])("reads times in %s as seconds, to the millisecond before", async (unit, ticks) => {
  const logical_type = { type: "TIMESTAMP", isAdjustedToUTC: true, unit };
  const schema = [
    { name: "root", num_children: 1 },
    { name: "time", type: "INT64", logical_type, repetition_type: "OPTIONAL" },
  ];
  const data = [1_700_000_000_124n * ticks - 1n, null, -1n];
  const { values } = await read(saved([{ name: "time", data }], { schema }));
  expect(values.time).toEqual([1_700_000_000.123, Number.NaN, -0.001]);
});

test("two files can be read at once", async () => {
  const tables = ["a", "b"].map((name) => ({
    text: column((row) => `${name}${row % 9}`),
    [name]: column((row) => row),
  }));
  const files = tables.map((table) =>
    saved(
      Object.entries(table).map(([name, data]) => ({ name, data })),
      { rowGroupSize: 5 },
    ),
  );
  expect((await Promise.all(files.map((file) => read(file)))).map(({ values }) => values)).toEqual(tables);
});

test.runIf(process.platform === "linux").each([4_000_000, 16_000_000])(
  "under ulimit -v %i the file is not blamed, and the remedy works",
  (kilobytes) => {
    const input = saved([{ name: "bytes", data: column((row) => row) }]);
    const inspect = (options) =>
      spawnSync(...cappedNode({ v: kilobytes }, [WEIR, "inspect", "-"]), { input, env: { NODE_OPTIONS: options } });
    expect(`${inspect("").stderr}`).not.toMatch(/damaged/);
    expect(`${inspect("--disable-wasm-trap-handler").stdout}`).toMatch(/3,000/);
  },
);
