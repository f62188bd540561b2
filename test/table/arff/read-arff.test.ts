import { expect, test } from "vitest";
import { prepareTable } from "../../../src/learn/prepare.ts";
import { tableFiles } from "../support.ts";

const { read } = tableFiles();
const HEAD = `@relation r\n@attribute 'a rate' numeric % per second\n@attribute "it's" {tcp,'u, dp'}\n@attribute class {x,y}\n@data\n`;
const VALUES = { "a rate": [0, 2.5], "it's": ["tcp", "u, dp"], class: ["x", "y"] };

test.each([
  ["both kinds of quotes", `0,"tcp",'x'\n'2.5','u, dp',"y"`],
  ["comments after values", "0,tcp,x % first\n%\n2.5,'u, dp',y% it's the last"],
  ["spaces and tabs for commas", "0 tcp\tx\n  2.5 , 'u, dp'   y  "],
  ["sparse rows", "{}\n{0 2.5, 1 'u, dp', 2 y}"],
  ["weights", "0,tcp,x,{3}\n{0 2.5,1 'u, dp',2 y}, {0.5}"],
])("rows are read as Weka reads them, with %s", async (_, rows) => {
  expect((await read(HEAD + rows)).values).toEqual(VALUES);
});

test("weights reach the learner", async () => {
  const { table } = await read(`${HEAD}0,tcp,x,{3}\n\n1,tcp,x\n2,tcp,y,{0.5}\n`);
  expect([...prepareTable(table).data.weights]).toEqual([3, 1, 0.5]);
});

test.each([
  ["0,tcp,x\n1,tcp,x,{-1}", /line 7: a weight/],
  ["{3 1}", /line 6: a sparse row needs pairs/],
  ["0,{tcp,x", /line 6: a brace/],
])("refuses %j", async (rows, message) => {
  await expect(read(HEAD + rows)).rejects.toThrow(message);
});

test("a small file cannot stand for a huge table", async () => {
  const attributes = Array.from({ length: 2000 }, (_, at) => `@attribute a${at} numeric\n`).join("");
  await expect(read(`@relation r\n${attributes}@data\n${"{}\n".repeat(9000)}`)).rejects.toThrow(/too sparse/);
});

test("CSV that Weka saved, with single quotes, loses them", async () => {
  const { values } = await read("'a rate','it\\'s',class\n0,tcp,x\n2.5,'u, dp',y\n");
  expect(values).toEqual(VALUES);
});
