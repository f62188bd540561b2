import { mkdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import { csvRecords } from "../../src/table/csv/records.ts";
import { readTable } from "../../src/table/read-table.ts";
import { weir } from "../support/weir.ts";
import { csv, plain, tableFiles } from "./support.ts";

const { path, file, read } = tableFiles();
const CLEAN = "rate,proto,bytes,label\n0.5,tcp,1200,normal\n-2.25,udp,,dos\n12.75,,7,normal\n";
const VALUES = {
  rate: [0.5, -2.25, 12.75],
  proto: ["tcp", "udp", null],
  bytes: [1200, Number.NaN, 7],
  label: ["normal", "dos", "normal"],
};
const ARFF = `% a comment\n@RELATION r\n@attribute 'rate' real\n@attribute proto{tcp,udp}\n@attribute "bytes" real
@attribute label {normal,dos}\n@data\n0.5,'tcp',1200,normal\n% another\n-2.25, udp, ?, dos\n12.75,?,7,normal`;
const JSON_LINES = `{"rate":0.5,"proto":"tcp","bytes":1200,"label":"normal"}
{"label":"dos","rate":-2.25,"proto":"udp","bytes":NaN}\n\n{"rate":12.75,"bytes":"7","label":"normal"}`;
const columnData = Object.entries(VALUES).map(([name, data]) => ({ name, data }));
const PARQUET = Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 2 }));

test.each(["# exported today", "// rows", "```json"])(
  "JSON Lines under %s is refused for that line",
  async (remark) => {
    await expect(read(`${remark}\n${JSON_LINES}`)).rejects.toThrow(/line 1 is not a whole JSON object/);
  },
);

describe("one table, however it was saved", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      "no last line end": CLEAN.trimEnd(),
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "byte-order mark": `\uFEFF${CLEAN}`,
      tabs: CLEAN.replaceAll(",", "\t"),
      "semicolons and decimal commas": CLEAN.replaceAll(",", ";").replaceAll(".", ","),
      "quoted decimal commas": CLEAN.replace(/-?\d+\.\d+/g, (number) => `"${number.replace(".", ",")}"`),
      "all quoted": CLEAN.replace(/[^,\n]+/g, '"$&"'),
      padded: CLEAN.replaceAll(",", " , "),
      title: `Flows, March\n\n${CLEAN}`,
      "padded title": `Flows,,,\n,,,\n${CLEAN}`,
      "empty rows": CLEAN.replaceAll("\n", "\n\n,,,\n"),
      "trailing delimiters": CLEAN.replaceAll("\n", ",\n"),
      "recurring header": CLEAN.replace("dos\n", "dos\nrate,proto,bytes,label\n"),
      thousands: CLEAN.replace("1200", '"1,200"'),
      "true minus sign": CLEAN.replace("-", "−"),
      "true minus sign and decimal commas": CLEAN.replaceAll(",", ";").replaceAll(".", ",").replace("-", "−"),
      "wide digits": CLEAN.replace("0.5", "０．５"),
      gzip: gzipSync(CLEAN),
      ARFF,
      "JSON Lines": JSON_LINES,
      Parquet: PARQUET,
      "gzipped Parquet": gzipSync(PARQUET),
    }),
  )("%s", async (_, content) => {
    expect((await read(content)).values).toEqual(VALUES);
  });

  test("from standard input", () => {
    expect(JSON.parse(weir(["inspect", "-", "--json"], { input: gzipSync(CLEAN) }).stdout).rows).toBe(3);
  });
});

test("reads the ways that tools spell numbers", async () => {
  const { values } = await read("a,b\n4.58E8,x\nInfinity,x\n-inf,x\nNaN,x\n0x1f,x\n+.5,x\n?,x\n");
  expect(values.a).toEqual([4.58e8, Infinity, -Infinity, Number.NaN, 31, 0.5, Number.NaN]);
});

test("keeps ids and times apart where 32 bits would not", async () => {
  const { values } = await read("id,seen\n1,1529283982.25\n16777217,1529283983.5\n");
  expect(values).toEqual({ id: [1, 16777217], seen: [1529283982.25, 1529283983.5] });
});

test("names repeated and empty columns", async () => {
  expect(Object.keys((await read(", a, a,a.1\n1,2,3,4\n")).values)).toEqual(["column 1", "a", "a.1", "a.1.1"]);
});

test("loses no first row when there is no header", async () => {
  const { values, notices } = await read("1,tcp\n2,udp\n");
  expect(values).toEqual({ "column 1": [1, 2], "column 2": ["tcp", "udp"] });
  expect(notices).toContain("no header");
});

test("a word late in a column of numbers makes it text, and loses nothing", async () => {
  const { values } = await read(csv("port,n", 500, (row) => `${row === 400 ? "http" : row},${row}`));
  expect(values.port).toEqual(values.n.map((row) => (row === 400 ? "http" : `${row}`)));
});

test.each([
  ["a short row", `${CLEAN}1,tcp\n1,tcp,1,dos\n`, /line 5: the row has 2 values/],
  ["two short rows that add up", `${CLEAN}1,tcp\n1,1,dos\n`, /line 5: the row has 2 values/],
  ["a cut-off last row", `${CLEAN}1,tc`, /line 5: the row has 2 values/],
  ["a long row", `${CLEAN}1,tcp,1,dos,x\n`, /line 5: the row has 5 values/],
  ["a fault after a value of two lines", `${CLEAN}1,"t\ncp",1,dos\n1\n`, /line 7/],
  ["an open quote", `${CLEAN}1,"tcp,1,dos\n`, /line 5: a quote is never closed/],
  ["text after a quote", `${CLEAN}1,"t"cp,1,dos\n`, /line 5: text follows a closing quote/],
  ["an ambiguous comma", "a;b\n1,234;x\n", /line 2: the comma in "1,234"/],
  ["the first of two ambiguous commas", "a;b\n1;2\n3;1,234\n5,678;4\n", /line 3: the comma in "1,234"/],
  ["UTF-16", Buffer.from(CLEAN, "utf16le"), /not UTF-8/],
  ["a header further down", `${"1,2,3\n".repeat(100)}a,b,label\n1,2,3\n`, /line 101/],
  ["a zip archive", "PK\x03\x04\0\0", /zip archive/],
  ["an empty file", "", /is empty/],
  ["cut-off gzip", gzipSync(CLEAN).subarray(0, 60), /cut off/],
  ["cut-off Parquet", PARQUET.subarray(0, 200), /cut off/],
  ["a short row that ends in quotes", `a,b,c\n${'1,"x",2\n'.repeat(9)}3,"y"\n`, /line 11: the row has 2/],
  ["a long row that ends in quotes", `a,b\n${'1,"x"\n'.repeat(9)}3,"y","z"\n`, /line 11: the row has 3/],
  ["broken JSON", '{"a":1}\n{"a":', /line 2/],
])("refuses %s, naming the cause", async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

describe("several files", () => {
  test("join by column name, in any order, case, spelling or format", async () => {
    mkdirSync(path("days"));
    file("Total Fwd Packets,extra,Label\n1,5,a\n", "days/day2.csv");
    file('{"label":"b","tot_fwd_pkts":2}\n', "days/day10.jsonl");
    file("About these files", "days/README.md");
    const notices = [];
    const table = await readTable(path("days"), { onNotice: (notice) => notices.push(notice) });
    expect(plain(table)).toEqual({ "Total Fwd Packets": [1, 2], Label: ["a", "b"] });
    expect(notices.join()).toMatch(/README.md.*"extra"/);
  });

  test("are refused when they are different tables", async () => {
    await expect(readTable([file(CLEAN), file("x,y\n1,2\n")])).rejects.toThrow(/not the same table/);
  });
});

test("a file of several batches reads the same on one thread and on three", async () => {
  const rows = 110_000;
  const filler = "x".repeat(220);
  const note = (row) => (row % 9001 === 0 ? `"two\nlines"` : `n${row % 977}`);
  const line = (row) => `${row / 4},${note(row)},${row === rows - 2 ? "late" : row % 3},${filler}`;
  const input = file(csv("n,note,mixed,pad", rows, (row) => line(row) + (row % 20_000 === 0 ? "\n" : "")));
  const [one, three] = [await readTable(input, { threads: 1 }), await readTable(input, { threads: 3 })];
  const values = plain(three);
  expect(three.rows).toBe(rows);
  expect(values.n.every((value, row) => value === row / 4)).toBe(true);
  expect(values.note.every((value, row) => value === note(row).replaceAll('"', ""))).toBe(true);
  expect(values.mixed.every((value, row) => value === (row === rows - 2 ? "late" : `${row % 3}`))).toBe(true);
  expect(three.columns[1].levels).toEqual(one.columns[1].levels);
});

test("equal rows are all kept, in order", async () => {
  const kind = (row) => Math.floor(row / 7) % 5;
  const { values } = await read(csv("n,t", 30_000, (row) => `${kind(row)}.5,t${kind(row)}${row === 9 ? "\n" : ""}`));
  expect(values.n).toEqual(Array.from({ length: 30_000 }, (_, row) => kind(row) + 0.5));
  expect(values.t).toEqual(values.n.map((n) => `t${n - 0.5}`));
});

test("any text and numbers survive being written as CSV", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab ,;"\n\té'), maxLength: 6 }).map((inner) => `<${inner}>`);
  const rows = fc.array(fc.tuple(fc.double({ noNaN: true }), text), { minLength: 1, maxLength: 20 });
  const property = fc.asyncProperty(rows, async (cells) => {
    const line = (row) => `${row},${cells[row][0]},"${cells[row][1].replaceAll('"', '""')}"`;
    const { values } = await read(csv("row,x,text", cells.length, line));
    expect(values.x.map((x) => Math.fround(x) + 0)).toEqual(cells.map(([x]) => Math.fround(x) + 0));
    expect(values.text).toEqual(cells.map(([, cell]) => cell));
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("decimals of any length read the same beside values of one line and of two", async () => {
  const digits = (maxLength) => fc.string({ unit: fc.constantFrom(..."0123456789"), maxLength });
  const decimal = fc
    .tuple(fc.constantFrom("", "-"), digits(9), fc.constantFrom("", "."), digits(6))
    .map((parts) => parts.join(""))
    .filter((cell) => /\d/.test(cell));
  const cells = ["0", ...fc.sample(decimal, { seed: 1, numRuns: 500 })];
  for (const note of ['"é, x"', '"é\nx"']) {
    const { values } = await read(csv("id,note", cells.length, (row) => `${cells[row]},${note}`));
    expect(values.id).toEqual(cells.map(Number));
  }
});

test.each([
  ["0,1,2,3", "0,1,2,3"],
  ["a,b,c,d", " a , b,c,d"],
  ["a,b,c,d", ",, ,"],
])("under the header %s, the line %j is no row", async (header, line) => {
  const { values } = await read(csv(header, 301, (row) => (row === 200 ? line : "5,6,7,8")));
  expect(Object.values(values)).toEqual([5, 6, 7, 8].map((value) => new Array(300).fill(value)));
});

test("records keep their text, width and line", async () => {
  const found = [];
  for await (const { records, line } of csvRecords(file('Title\na;b;c\n\n007;"x\ny";z\n1;2;3\n4\n'))) {
    found.push(...records.map((record, at) => [line(at), ...record]));
  }
  expect(found).toEqual([
    [2, "a", "b", "c"],
    [4, "007", "x\ny", "z"],
    [6, "1", "2", "3"],
    [7, "4"],
  ]);
});

test("ARFF's backslash escapes are decoded", async () => {
  const rows = String.raw`'it\'s, ok',1|'c:\\',2|'say "x", \"y\"',3|'5\%',4`.replaceAll("|", "\n");
  const { values } = await read(`@relation r\n@attribute a string\n@attribute x real\n@data\n${rows}\n`);
  expect(values).toEqual({ a: ["it's, ok", "c:\\", 'say "x", "y"', "5%"], x: [1, 2, 3, 4] });
});

test("1.234 between semicolons is refused unless the file shows its decimal mark", async () => {
  await expect(read("bytes;n\n1.234;5\n80;6\n")).rejects.toThrow(/point in "1.234"/);
  expect((await read("bytes;n\n1.250;0,5\n")).values.bytes).toEqual([1250]);
  expect((await read("bytes;n\n1.250;0.5\n")).values.bytes).toEqual([1.25]);
});

test("a Parquet file with no rows joins others", async () => {
  const empty = parquetWriteBuffer({ columnData: columnData.map(({ name }) => ({ name, data: [], type: "DOUBLE" })) });
  expect(plain(await readTable([file(Buffer.from(empty)), file(PARQUET)]))).toEqual(VALUES);
});

test("a column of versions does not hide the decimal commas of the others", async () => {
  const { values } = await read("version;seconds;rate\n1.1;0,25;3,5\n1.0;12,5;7\n");
  expect(values).toEqual({ version: [Math.fround(1.1), 1], seconds: [0.25, 12.5], rate: [3.5, 7] });
});

test("a wide Parquet file keeps each column's values", async () => {
  const columnOf = (at) => ({ name: `c${at}`, data: new Float32Array(30_000).fill(at).fill(-at, 29_999) });
  const columnData = Array.from({ length: 40 }, (_, at) => columnOf(at + 1));
  const { table } = await read(Buffer.from(parquetWriteBuffer({ columnData, rowGroupSize: 30_000 })));
  const ends = (name, values) => [name, values[0], values[29_999]];
  expect(table.columns.map(({ name, values }) => ends(name, values))).toEqual(
    columnData.map(({ name, data }) => ends(name, data)),
  );
});

test("says that a column in folder names is not read", async () => {
  mkdirSync(path("parts/label=scan"), { recursive: true });
  file("a,b\n1,2\n", "parts/label=scan/0.csv");
  const notices = [];
  await readTable(path("parts"), { onNotice: (notice) => notices.push(notice) });
  expect(notices.join()).toMatch(/folder names.*"label"/);
});
