import { expect, test } from "vitest";
import { describeTable, predictTable, prepareTable, Random, trainModel } from "weir-ids";
import { csv, tableFiles } from "./support.ts";

const { read } = tableFiles();
const random = new Random(1);
const KINDS = ["normal", "dos", "scan"];
const kindOf = (row) => Math.floor(row / 200);
const oneHot = (kind) => KINDS.map((_, at) => Number(at === kind));

/** 600 rows in three stretches, with a column of noise and the given ones. */
async function prepare(header, cells, options = {}) {
  const row = (at) => [random.normal().toFixed(3), ...cells(at), KINDS[kindOf(at)]];
  const { table } = await read(csv(`noise,${header},label`, 600, row));
  const notices = [];
  const { columns } = prepareTable(table, { ...options, onNotice: (notice) => notices.push(notice) });
  return { table, used: columns.map(({ name }) => name), notices: notices.join("\n") };
}

test.each([
  ["type_Normal,type_DoS,type_Scan", (row) => oneHot(kindOf(row)), "one-hot copies"],
  ["cat_0,cat_dos,cat_2", (row) => oneHot(kindOf(row)).map(Boolean), "one-hot copies"],
  ["Benign,Hulk,Nmap", (row) => oneHot(kindOf(row)), "one-hot copies"],
  ["type_dos,type_scan", (row) => oneHot(kindOf(row)).slice(1), "one-hot copies"],
  ["x0_0,x0_1,x0_2", (row) => oneHot(kindOf(row)), "one-hot copies"],
  ["x0_1,x0_2", (row) => oneHot(kindOf(row)).slice(1), "one-hot copies"],
  ["offset", (row) => [1000 * row + random.below(900)], "counters"],
  ["remaining", (row) => [-Math.floor(row / 3)], "counters"],
])("%s are left out by training, as inspect says", async (header, cells, reason) => {
  const { table, used, notices } = await prepare(header, cells);
  expect(used).toEqual(["noise"]);
  expect(notices).toContain(reason);
  expect(describeTable(table).columns.flatMap(({ name, leftOut }) => (leftOut ? name : []))).toEqual(header.split(","));
  expect((await prepare(header, cells, { keep: header.split(",") })).used).toEqual(["noise", ...header.split(",")]);
});

test("one-hot features that do not follow the label are used", async () => {
  const { used, notices } = await prepare("type_tcp,type_udp,type_icmp", (row) => oneHot(row % 3));
  expect([used.length, notices]).toEqual([4, ""]);
});

test("a lone flag that an attack is named for is a feature", async () => {
  expect((await prepare("scan", (row) => oneHot(kindOf(row)).slice(2))).used).toContain("scan");
});

test("any other column that gives the label away is used, and named", async () => {
  const { used, notices } = await prepare("ttl", (row) => [[64, 254, 31][kindOf(row)]]);
  expect(used).toContain("ttl");
  expect(notices).toMatch(/gives the label away: "ttl"/);
});

test("a name of very many parts is not searched for a label's", async () => {
  expect((await prepare("a.".repeat(100_000), () => [1])).used).toHaveLength(2);
});

test.each([
  { attack: [" false", "true"], normal: ["0", "1"] },
  { attack: ["-", "dns"], normal: ["", "dns"] },
  { attack: ["-", "-"], normal: ["", ""] },
])("the spellings $attack and $normal tell a learner nothing", async ({ attack, normal }) => {
  const spell = (row) => (row % 2 ? attack : normal)[(row >> 1) % 2];
  const { table } = await read(csv("open,label", 200, (row) => [spell(row), row % 2 ? "dos" : "normal"]));
  const { probabilities } = predictTable(await trainModel(table, { learner: "logistic" }), table);
  expect([...probabilities.subarray(0, 8)]).toEqual(Array(8).fill(expect.closeTo(0.5, 3)));
});
