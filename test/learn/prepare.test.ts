import { expect, test } from "vitest";
import { predictFiles } from "../../src/learn/apply.ts";
import { prepareTable } from "../../src/learn/prepare.ts";
import { trainModel } from "../../src/learn/train.ts";
import { bindColumns, encodeTable } from "../../src/model/encoding.ts";
import { trueClasses } from "../../src/model/truth.ts";
import { describeTable } from "../../src/table/describe-table.ts";
import { csv, tableFiles } from "../table/support.ts";

const { file, read } = tableFiles();
const tableOf = async (content) => (await read(content)).table;
const names = (prepared) => prepared.columns.map(({ name }) => name);
const perRow = ({ codes, levels }) => [...codes].map((code) => levels[code]);

const LEAKY = csv("counter,Src IP,peer,mac,when,epoch,sport,dport,bytes,comment,attack_cat,Label", 100, (row) => {
  const attack = row % 4 === 0;
  const identifiers = [row + 7, `10.0.0.${+attack}`, `2001:db8::${row}`, `aa:bb:cc:00:00:0${row % 3}`];
  const times = [`03/07/2017 8:${10 + (row % 50)}`, 1_500_000_000 + 3 * row];
  return [...identifiers, ...times, 40_000 + 2 * row, 80, row % 7, `note ${row}`, attack ? "dos" : "none", +attack];
});

test("leaves out what identifies a row or repeats its label, and says so", async () => {
  const notices = [];
  const prepared = prepareTable(await tableOf(LEAKY), { onNotice: (notice) => notices.push(notice) });
  expect(names(prepared)).toEqual(["dport", "bytes"]);
  expect(prepared.normalClass).toBe("0");
  for (const name of ["counter", "Src IP", "peer", "mac", "when", "epoch", "sport", "comment", "attack_cat"]) {
    expect(notices.join()).toContain(`"${name}"`);
  }
});

test("keep, drop and label take any spelling, and refuse unknown columns", async () => {
  const table = await tableOf(LEAKY);
  const prepared = prepareTable(table, { keep: ["source_ip"], drop: ["DPORT"], label: "Attack Cat" });
  expect([names(prepared), prepared.classes]).toEqual([
    ["Src IP", "bytes"],
    ["dos", "none"],
  ]);
  expect(() => prepareTable(table, { drop: ["byte"] })).toThrow(/no column "byte"/);
});

test("a column called type is a second label only when it follows the label", async () => {
  const used = async (type) =>
    names(prepareTable(await tableOf(csv("x,type,label", 12, (row) => [row, type(row), row % 2]))));
  expect(await used((row) => ["normal", "scan", "normal", "flood"][row % 4])).toEqual(["x"]);
  expect(await used((row) => ["tcp", "udp", "icmp"][row % 3])).toEqual(["x", "type"]);
});

test("an index with no name is left out, but not the first column of a table with no header", async () => {
  const row = (at) => [at % 3, at % 2, at % 5];
  expect(names(prepareTable(await tableOf(csv(",x,label", 12, row))))).toEqual(["x"]);
  const headerless = await tableOf(csv("0,0,0", 12, row));
  expect(names(prepareTable(headerless, { label: "column 3" }))).toEqual(["column 1", "column 2"]);
});

test("merges spellings of a label", async () => {
  const labels = [
    "BENIGN",
    "Benign",
    "benign.",
    "Web Attack \uFFFD XSS",
    "Web Attack ï¿½ XSS",
    "Web Attack \u0096 XSS",
  ];
  const prepared = prepareTable(await tableOf(csv("x,label", 6, (row) => `${row},${labels[row]}`)));
  expect([prepared.classes, prepared.normalClass]).toEqual([["BENIGN", "Web Attack - XSS"], "BENIGN"]);
});

const latin1 = (text) => Buffer.from(text, "latin1");
const ACCENTS = ["péché", "pêche", "pèche"];

test("labels and categories that differ only in an accent never merge", async () => {
  const labelled = csv("x,label", 6, (row) => [row, ACCENTS[row % 3]]);
  const sorted = csv("kind,label", 6, (row) => [ACCENTS[row % 3], row % 2]);
  expect(prepareTable(await tableOf(labelled)).classes).toHaveLength(3);
  const [badLabels, badKinds] = [await tableOf(latin1(labelled)), await tableOf(latin1(sorted))];
  expect(() => prepareTable(badLabels)).toThrow(/column "label" has text that is not UTF-8.*CSV UTF-8/);
  expect(() => prepareTable(badKinds)).toThrow(/column "kind" has text that is not UTF-8/);
  const { columns } = prepareTable(await tableOf(sorted));
  expect(columns[0].categories).toHaveLength(3);
  expect(() => encodeTable(columns, badKinds)).toThrow(/column "kind" has text that is not UTF-8/);
});

test("bytes that are not UTF-8 are let be where they change nothing", async () => {
  const labels = ["BENIGN", "Web Attack \x96 XSS"];
  const table = await tableOf(latin1(csv("x,note,label", 6, (row) => [row, ACCENTS[row % 3], labels[row % 2]])));
  expect(prepareTable(table, { drop: ["note"] }).classes).toEqual(["BENIGN", "Web Attack - XSS"]);
  expect([...encodeTable([{ name: "note", categories: ["peach"] }], table).columns[0]]).toEqual(Array(6).fill(NaN));
});

test.each([
  ["no label column", "a,b\n1,2\n", {}, /--label/],
  ["an empty label", "a,label\n1,x\n2,\n3,y\n", {}, /no label in 1 row, first in row 2.*--skip-unlabelled/],
  ["one class", "a,label\n1,x\n2,x\n", {}, /another class/],
  ["no rows", "a,label\n", {}, /no rows/],
  ["no features", "id,label\n1,x\n2,y\n", {}, /no column to learn from/],
  ["--binary with no normal class", "a,label\n1,x\n2,y\n", { binary: true }, /--normal/],
  ["a label that is a quantity", csv("a,label", 300, (row) => `1,${row}`), {}, /300 values/],
])("refuses %s", async (_, content, options, message) => {
  const table = await tableOf(content);
  expect(() => prepareTable(table, options)).toThrow(message);
});

test("a KDD file needs no header, and test labels are grouped as training's were", async () => {
  const kdd = (labels) =>
    tableOf(labels.map((label, row) => `${row},tcp,http,SF,${"0,".repeat(37)}${label},21\n`).join(""));
  const [train, held] = [await kdd(["normal", "smurf", "neptune", "nmap"]), await kdd(["Normal.", "apache2", "ps"])];
  const families = prepareTable(train, { families: true });
  expect([families.dataSet, families.columns.length, families.classes]).toEqual([
    "NSL-KDD",
    41,
    ["dos", "normal", "probe"],
  ]);
  expect(perRow(trueClasses(families, held).classes)).toEqual(["normal", "dos", "u2r"]);
  expect(perRow(trueClasses(prepareTable(train, { binary: true }), held).classes)).toEqual([
    "normal",
    "attack",
    "attack",
  ]);
});

test.each([
  [20, ["Total Backward Packets", "Flow IAT Mean", "Init_Win_bytes_forward"]],
  [8, ["Total Backward Packets", "Flow IAT Mean", "Init_Win_bytes_forward", "min_seg_size_forward"]],
])("a 2017 table whose UDP headers measure %i bytes", async (length, used) => {
  const header = "Total Backward Packets,Flow IAT Mean,Init_Win_bytes_forward,min_seg_size_forward,Label";
  const prepared = prepareTable(await tableOf(`${header}\n1,2,-1,${length},BENIGN\n3,4,512,32,DDoS\n`));
  expect([prepared.profile, names(prepared)]).toEqual(["cic-2017", used]);
});

test("binds by name in any order and spelling; unseen, infinite and stray values are missing", async () => {
  const { columns } = prepareTable(await tableOf("Total Fwd Packets,proto,label\n1,tcp,a\n2,6,b\n"));
  const table = await tableOf("PROTO,x,Tot Fwd Pkts\nTCP,0,Infinity\nsctp,0,oops\n6.0,0,3\n");
  const notices = [];
  const features = encodeTable(columns, table, { onNotice: (notice) => notices.push(notice) });
  expect(features.columns.map((column) => [...column])).toEqual([
    [Number.NaN, Number.NaN, 3],
    [1, Number.NaN, 0],
  ]);
  expect(notices.join()).toMatch(/"oops".*"sctp"/);
  expect(() => encodeTable([{ name: "ttl" }], table)).toThrow(/lacks.*"ttl"/);
});

test("describes repeats, conflicts and constant columns", async () => {
  const description = describeTable(await tableOf("id,x,same,label\n1,5,0,a\n2,5,0,b\n3,6,0,a\n4,6,0,a\n5,7,0,b\n"));
  expect(description).toMatchObject({ repeatedRows: 2, conflictingRows: 2, classes: [{ rows: 3 }, { rows: 2 }] });
  expect(description.columns.filter(({ constant }) => constant).map(({ name }) => name)).toEqual(["same"]);
});

test("finds the columns that give the label away, and not those that are merely unique", async () => {
  const { giveaways } = describeTable(await tableOf(LEAKY));
  expect(giveaways.map(({ name }) => name)).toEqual(["Src IP", "attack_cat"]);
});

test("leaves out the leaks of a table that is in no list", async () => {
  const header = "n,seen,clock,day,source_file,ip_num,sourceTransportPort,Threat,is_anomaly,tag,proto,bytes,label";
  const content = csv(header, 300, (row) => {
    const kind = row % 3;
    const label = ["Benign", "DoS", "Scan"][kind];
    const origin = [(row * 77) % 601, `Mar ${kind + 1} 2024`, `10:0${kind}`, kind, `${kind}.pcap`, 167_772_160 + kind];
    const restated = [["none", "flood", "recon"][kind], +(kind > 0), label];
    return [...origin, 5000 + (row % 99), ...restated, ["tcp", "udp", "icmp"][kind], row % 97, label];
  });
  expect(names(prepareTable(await tableOf(content)))).toEqual(["proto", "bytes"]);
});

test("a dash is missing among numbers, and a category among words", async () => {
  const { columns, data } = prepareTable(await tableOf("duration,service,label\n-,-,a\n-,dns,b\n2.5,-,a\n"));
  expect(columns).toEqual([{ name: "duration" }, { name: "service", categories: ["-", "dns"] }]);
  expect([...data.features.columns[0]]).toEqual([Number.NaN, Number.NaN, 2.5]);
});

test.each([
  ["0,1", "False,True", ["0", "1"]],
  ["normal,anomaly", "BENIGN,neptune", ["normal", "anomaly"]],
  ["normal,smurf", "BENIGN,neptune", ["normal", "neptune"]],
])("a model of %s reads the labels %s", async (trained, tested, expected) => {
  const labelled = (labels) => tableOf(csv("x,label", 2, (row) => `${row},${labels.split(",")[row]}`));
  expect(perRow(trueClasses(prepareTable(await labelled(trained)), await labelled(tested)).classes)).toEqual(expected);
});

test("a category made of digits is not rounded when a file has no other kind", async () => {
  const codes = ["none yet", "80", "20170703", "20170704"];
  const table = await tableOf(csv("rule,label", 40, (row) => `${codes[row % 4]},${"abcd"[row % 4]}`));
  const model = await trainModel(table, { learner: "forest", settings: { trees: 9 } });
  const { predicted } = await predictFiles(model, file("RULE\n80.0\n20170703\n20170704\n"));
  expect([...predicted]).toEqual([1, 2, 3]);
});

test.each([
  ["Total Length of Fwd Packets", "TotalLengthofFwdPackets", "totlen_fwd_pkts"],
  ["Fwd Avg Bytes/Bulk", "FWDAVGBYTESBULK", "Fwd Byts/b Avg"],
  ["Average Packet Size", "AveragePacketSize", "Pkt Size Avg"],
  ["Destination Port", "DestinationPort", "dstport"],
])("%s binds with its spaces removed", (name, ...spellings) => {
  for (const spelling of spellings) expect(bindColumns([{ name }], ["other", spelling])).toEqual([1]);
});

test("a later CICFlowMeter's rows do not get the 2017 profile for their spelling alone", async () => {
  const header = "Tot Fwd Pkts,Init Fwd Win Byts,Flow IAT Mean,Fwd PSH Flags,SYN Flag Cnt,Fwd Seg Size Min,Label";
  const withSyn = (count) => tableOf(`${header}\n1,-1,2,0,0,20,Benign\n3,9,4,1,${count},20,Bot\n`);
  expect(prepareTable(await withSyn(1)).profile).toBe("cic-2017");
  const notices = [];
  expect(prepareTable(await withSyn(2), { onNotice: (notice) => notices.push(notice) }).profile).toBeUndefined();
  expect(notices.join()).toContain("no flow profile");
  expect(names(prepareTable(await withSyn(2), { profile: "cic-2017" }))).not.toContain("Fwd Seg Size Min");
});

test("a selection step takes settings after its name", async () => {
  const table = await tableOf(csv("a,b,c,label", 40, (row) => [row % 2, row % 4, row % 3, row % 2]));
  const columnsWith = async (select) => names(await trainModel(table, { learner: "forest", select }));
  expect(await columnsWith("fisher(count=2 rows=100)")).toEqual(["a", "b"]);
  await expect(columnsWith("fisher(size=2)")).rejects.toThrow(/size/);
});

test("flags saved as words and as digits bind to each other", async () => {
  const columns = [{ name: "a" }, { name: "b", categories: ["False", "True"] }];
  const features = encodeTable(columns, await tableOf("a,b\nTRUE,0\nfalse,1\n"));
  expect(features.columns.flatMap((column) => [...column])).toEqual([1, 0, 0, 1]);
});
