import fc from "fast-check";
import { expect, test } from "vitest";
import { csv, tableFiles } from "./support.ts";

const { read } = tableFiles();

test("numbers of up to 15 digits are read exactly, in every notation", async () => {
  const sign = fc.constantFrom("", "-", "+");
  const exponent = fc.tuple(fc.constantFrom("e", "E"), sign, fc.nat(120)).map((parts) => parts.join(""));
  const number = fc.tuple(sign, fc.stringMatching(/^(\d{1,7}(\.\d{0,8})?|\.\d{1,15})$/), fc.option(exponent));
  const cells = fc.sample(number, { numRuns: 5000, seed: 1 }).map((parts) => parts.join(""));
  // A time is held in 64 bits.
  const { values } = await read(csv("time,label", cells.length, (row) => `${cells[row]},a`));
  expect(values.time).toEqual(cells.map(Number));
});

test.each(["1e", "e5", "1e+", "1e5x", "1.2.3", "--1", ".", "-.", "1 e5"])("%s far down is a word", async (cell) => {
  const { values } = await read(csv("size,label", 100, (row) => `${row === 99 ? cell : row},a`));
  expect(values.size.at(-1)).toBe(cell);
});

test("thousands of words that differ only at their ends stay apart, in each column", async () => {
  const word = (row, prefix) => `${prefix.repeat(row % 19)}x${row % 3001}`;
  const { values } = await read(
    csv("plain,accented", 20_000, (row) => `${word(row, "a")},${word(row, row < 10_000 ? "a" : "é")}`),
  );
  expect(values.plain).toEqual(values.plain.map((_, row) => word(row, "a")));
  expect(values.accented).toEqual(values.plain.map((_, row) => word(row, row < 10_000 ? "a" : "é")));
});

test("a doubled quote is one inside quotes, and two outside", async () => {
  expect((await read('n,text\n1,a""b\n2,"a""b"\n')).values.text).toEqual(['a""b', 'a"b']);
});

test("a header of column numbers is known when it recurs", async () => {
  const { table, notices } = await read("0,1,2,3\n5,6,7,8\n0,1,2,3\n9,8,7,6\n");
  expect([table.rows, notices]).toEqual([2, expect.stringContaining("1 repeats")]);
});

test("an unclear number is placed on its line, past empty lines and quoted line ends", async () => {
  await expect(read('n,text\n1,"a\nb"\n\n"1,234",c\n')).rejects.toThrow(/line 5: the comma in "1,234"/);
});

test("Weka's CSV is refused, and does not hang, when a value with many escaped quotes is never closed", async () => {
  await expect(read(`name,n\n'a b',1\n'${"\\'".repeat(400_000)},2\n`)).rejects.toThrow(
    /line 3: a quote is never closed/,
  );
});

test("a value is one level however it is padded or quoted, among many that never repeat", async () => {
  const cell = (row) => [`id${row}`, "tcp", `" tcp\t"`, "\u00a0tcp", "NULL", `"id${row - 5}"`][row % 6];
  const { table, values } = await read(csv("text,n", 90_000, (row) => `${cell(row)},${row}`));
  const meant = (row) => [`id${row}`, "tcp", "tcp", "tcp", null, `id${row - 5}`][row % 6];
  expect(values.text).toEqual(Array.from({ length: 90_000 }, (_, row) => meant(row)));
  expect(table.columns[0].levels).toEqual([...new Set(values.text)].filter(Boolean));
});

test("a rare quoted line end does not end its row, wherever the blocks are cut", async () => {
  const note = (row) => (row % 1000 === 999 ? "a\n".repeat(20_000).trim() : "plain");
  const { values } = await read(csv("n,note", 30_000, (row) => `${row},${note(row).replace(/^a.*/s, '"$&"')}`));
  expect(values.note).toEqual(Array.from({ length: 30_000 }, (_, row) => note(row)));
});
