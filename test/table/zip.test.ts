import { mkdirSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readTable } from "../../src/table/read-table.ts";
import { plain, tableFiles } from "./support.ts";
import { zipFile } from "./zip-file.ts";

const { path, file, read } = tableFiles();
const [FIRST, SECOND] = ["rate,label\n1,normal\n", "rate,label\n2,dos\n"];

test("the tables in an archive are read as one, without what else it holds", async () => {
  const others = { "set/": "", "set/README.md": "# Set", "__MACOSX/set/._a.csv": "\0\0", "set/.DS_Store": "\0" };
  const { values, notices } = await read(zipFile({ ...others, "set/a.csv": FIRST, "set/é.csv.gz": gzipSync(SECOND) }));
  expect(values).toEqual({ rate: [1, 2], label: ["normal", "dos"] });
  expect(notices).toMatch(/not tables: "[^"]*README.md"\.$/);
});

test("an archive is not read beside the files that came out of it", async () => {
  mkdirSync(path("set"));
  file(zipFile({ "a.csv": FIRST }), "set/a.zip");
  expect(plain(await readTable(path("set"))).rate).toEqual([1]);
  file(FIRST, "set/a.csv");
  expect(plain(await readTable(path("set"))).rate).toEqual([1]);
});

const whole = zipFile({ "a.csv": FIRST });
const checksumAt = whole.indexOf("PK\x01\x02") + 16;

test.each([
  ["a cut-off archive", whole.subarray(0, -9), /as a zip archive.*copy it again/],
  ["a wrong checksum", Buffer.from(whole).fill(0, checksumAt, checksumAt + 4), /checksum/],
  ["a workbook", zipFile({ "xl/workbook.xml": "<a/>" }), /spreadsheet; save it as CSV/],
  ["an archive of other files", zipFile({ "notes.pdf": "%PDF" }), /holds no tables/],
  ["a bad member, by name", zipFile({ "a.csv": FIRST, "b.csv": `${SECOND}3,dos,4,5\n` }), /b\.csv, line 3/],
])("refuses %s", async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});
