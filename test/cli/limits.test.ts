import { spawnSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { expect, test } from "vitest";
import { pack, unpack } from "../../src/model/container.ts";
import { OTHER_FRAMES } from "../fuzz/seeds/frames.ts";
import { ROW, zeek } from "../fuzz/seeds/logs.ts";
import { bytes, pcap, pcapng } from "../input/frames.ts";
import { storedFile, storedModel } from "../model/stored/format-1.ts";
import { ROOT, scratchFolder, WEIR } from "../support/weir.ts";
import { cappedNode, ONE_GIB } from "./caps.ts";

const scratch = scratchFolder();
const MIB = 2 ** 20;
/** Of processor time, so that a busy machine does not matter. A refusal takes about one. */
const MOST_SECONDS = 20;
const TABLE = storedFile("rows.csv");
const FRAMES = [[0, OTHER_FRAMES[0]]];

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const wideTable = (columns) => `${times(columns, (at) => `c${at}`)}\n${times(columns, () => 1)}\n`;
const classes = (count) => `size,label\n${times(2 * count, (row) => `${row % 7},c${row % count}\n`).join("")}`;
const rules = (count) => `label,dst_port\n${times(count, (port) => `X,${port}\n`).join("")}`;

/** A few megabytes of gzip that unpack to `head`, then `filler` to more than the memory cap, then `tail`. */
function bomb(head, filler = "x", tail = "", mebibytes = 1200) {
  const member = gzipSync(Buffer.alloc(MIB, filler));
  return Buffer.concat([gzipSync(head), ...Array(mebibytes).fill(member), gzipSync(tail)]);
}

/** Longer than a string can be. Readers pass over such a line to its end, so it is no longer than that takes. */
const withLongLine = (head, tail) => bomb(head, "9", `\n${tail}\n`, 520);

function modelWithClasses(count) {
  return pack({ ...unpack(storedModel("knn")), classes: ["normal", ...times(count - 1, (at) => `c${at}`)] });
}

/** The page's header is its type, then its unpacked size as a varint, which here becomes 2 GiB. */
function parquetWithHugePage() {
  const file = Buffer.from(parquetWriteBuffer({ columnData: [{ name: "a", data: times(100, (at) => at + 0.5) }] }));
  return bytes(file.subarray(0, 7), "feffffff0f", file.subarray(9));
}

/** Runs the command under the caps, with "FILE" among `args` standing for a file of `content`. */
function runOn(content, args, size) {
  writeFileSync(scratch("input"), content);
  if (size) truncateSync(scratch("input"), size);
  const command = [WEIR, ...args.map((arg) => (arg === "FILE" ? scratch("input") : arg))];
  const options = { encoding: "utf8", maxBuffer: 64 * MIB };
  const { status, stdout, stderr } = spawnSync(...cappedNode({ ...ONE_GIB, t: MOST_SECONDS }, command), options);
  return { status, stdout: stdout.slice(0, 1000), stderr: stderr.slice(0, 1000) };
}

const inspect = ["inspect", "FILE"];
const detect = ["detect", "FILE"];
const train = ["train", "FILE", "-o", scratch("model.weir"), "--learner", "knn"];
const predict = ["predict", "FILE", TABLE];
const configure = ["detect", "--config", "FILE", TABLE];
const label = ["flows", `${ROOT}/samples/office.pcap.gz`, "--labels", "FILE"];
const judgeList = ["phish", "--file", "FILE"];
const judgePage = ["phish", "a.example", "--html", "FILE"];

test.each([
  ["a CSV header without end", () => bomb("a"), inspect, /over 1 MiB/],
  ["a CSV row without end", () => bomb("a,label\n1,"), inspect, /line 2.*over 4 MiB/],
  ["an ARFF row without end", () => bomb("@relation a\n@attribute a string\n@data\nb\n"), inspect, /line 5.*4 MiB/],
  ["a JSON line without end", () => bomb('{"a":1}\n{"a":"'), inspect, /line 2.*4 MiB/],
  ["a JSON line that nests without end", () => `{"a":${nested(200_000)}}`, inspect, /line 1 is nested too deeply/],
  ["20,001 columns", () => wideTable(20_001), inspect, /over 20,?000 columns/],
  ["a new column on each JSON line", () => times(30_000, (at) => `{"k${at}":1}\n`).join(""), inspect, /few recur/],
  ["251 classes", () => classes(251), train, /250 classes/],
  ["gzipped Parquet without end", () => bomb("PAR1\x15"), inspect, /512 MiB/],
  ["a Parquet page that claims 2 GiB", parquetWithHugePage, inspect, /256 MiB in one page/],
  ["a model of 251 classes", () => modelWithClasses(251), predict, /classes/],
  ["a model followed by zeros without end", () => bomb(storedModel("forest"), "\0"), inspect, /over 1 MiB/],
  ["10,001 label rules", () => rules(10_001), label, /over 10,?000 rules/],
  ["a configuration without end", () => bomb("#"), configure, /over 4 Mi?B/],
  ["a configuration that nests without end", () => `allow = ${nested(200_000)}`, configure, /line 1.*nested/],
  ["a page without end", () => bomb("<p>"), judgePage, /over 32 Mi?B/],
  ["a JSON list that nests without end", () => `[{"a":${nested(30 * MIB)}}]`, judgeList, /entry 1/],
  ["a JSON list's entry without end", () => bomb('["'), judgeList, /entry 1 is over 64 Mi?B/],
])("%s is refused", (_, content, args, message) => {
  const { status, stderr } = runOn(content(), args);
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(message) });
  expect(stderr).toContain(scratch("input"));
});

test("a large file that is named in place of a model is refused by its start", () => {
  const run = runOn(pcap(FRAMES), predict, 1500 * MIB);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("not a Weir model") });
});

test.each([
  ["a pcap record", () => bomb(bytes(pcap(FRAMES), "0000000000000000ffffff7fffffff7f")), detect, /damaged at byte/],
  ["a pcapng block", () => bomb(bytes(pcapng(FRAMES), "06000000fcffff7f")), detect, /claims 2147483644 bytes/],
  ["a log's line", () => withLongLine(`${zeek(ROW, ROW)}\n`, zeek(ROW)), detect, /first line 4.*\n.* 3 flow records/],
  ["a list's URL", () => withLongLine("a.example\nb.example/", "c.example"), judgeList, /invalid/],
])("%s of over 500 MiB is reported, and the rest of the file counts", (_, content, args, message) => {
  const { status, stdout, stderr } = runOn(content(), args);
  expect({ status, text: stderr + stdout }).toEqual({ status: 0, text: expect.stringMatching(message) });
});

test.each([
  ["a row of nearly 4 MiB", () => `a,label\n1,x\n2,${"y".repeat(4 * MIB - 100)}\n`, inspect],
  ["a JSON line of nearly 4 MiB", () => `{"a":1}\n{"a":"${"y".repeat(4 * MIB - 100)}"}\n`, inspect],
  ["20,000 columns", () => wideTable(20_000), inspect],
  ["a wide table with three million empty lines", () => wideTable(2000) + "\n".repeat(3e6), inspect],
  ["250 classes", () => classes(250), train],
  ["a model of 250 classes", () => modelWithClasses(250), predict],
  ["a table with 100,000 labels, to be described,", () => classes(100_000), inspect],
  ["10,000 label rules", () => rules(10_000), label],
  ["a page of nearly 32 MiB", () => "<p>".padEnd(32 * MIB - 100, "Some <b>words</b>. "), judgePage],
  ["a packet of 256 KiB", () => pcap([[0, bytes(OTHER_FRAMES[0], Buffer.alloc(MIB / 4))]]), detect],
])("%s is read under the same caps", (_, content, args) => {
  const { status, stderr } = runOn(content(), args);
  expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringMatching(/damaged/) });
});
