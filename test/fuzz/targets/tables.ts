import { ok } from "node:assert";
import { readFileSync } from "node:fs";
import { parquetWriteBuffer } from "hyparquet-writer";
import { decodeModel, describeTable, predictFiles, prepareTable, readTable } from "weir-ids";
import { formatTable } from "../../../src/cli/views/table.ts";
import { parseCandidates } from "../../../src/learn/candidates.ts";
import { storedFile, storedModel } from "../../model/stored/format-1.ts";
import { zipFile } from "../../table/zip-file.ts";
import { binary, inPlace, jsonLine, oneOf, repeated, sometimesGzipped, text } from "../mutations.ts";
import { checkScores, checkShown } from "../oracle.ts";

const MODELS = await Promise.all(
  ["boosting", "mlp", "svm-radial", "knn"].map((name) => decodeModel(storedModel(name))),
);
const [NAMES, ...ROWS] = readFileSync(storedFile("rows.csv"), "utf8")
  .split("\n", 13)
  .map((line) => line.split(","));
const typed = (cell) => (cell === "" ? null : Number.isNaN(Number(cell)) ? cell : Number(cell));
const delimited = (rows, delimiter, newline = "\n") => rows.map((row) => row.join(delimiter) + newline).join("");
const eachCell = (rows, change) => rows.map((row) => row.map(change));

function checkColumn(column, rows) {
  ok((column.values ?? column.codes).length === rows, "a column is not as long as its table");
  ok(column.type === "number" || column.codes.every((code) => code < column.levels.length), "a code has no text");
}

async function readAndPredict(path, bytes) {
  const table = await readTable(path, { threads: 1 });
  for (const column of table.columns) checkColumn(column, table.rows);
  checkShown(formatTable(describeTable(table)));
  prepareTable(table);
  // A sample of the user's own has other columns than the stored models.
  if (!table.columns.some(({ name }) => name === "noise")) return;
  checkScores((await predictFiles(MODELS[bytes.length % MODELS.length], path, { threads: 1 })).probabilities);
}

function csvSeeds() {
  const european = eachCell([NAMES, ...ROWS], (cell) => cell.replace(".", ",").replace(/^[1-3],/, "1.00$&"));
  const quoted = eachCell([NAMES, ...ROWS], (cell) => `"${cell.replace("icmp", 'a ""b""\n')}"`);
  const identified = ROWS.map((row, at) => [`192.0.2.${at}`, `2026-01-01 00:00:1${at % 9}`, ...row]);
  return [
    // Longer than the rows that decide a column's type, and with its header again, as when files are joined.
    delimited([NAMES, ...Array(6).fill(ROWS).flat(), NAMES, ...ROWS], ","),
    `\ufeffFlows of Monday\r\n\r\n${delimited(european, ";", "\r\n")}`,
    delimited(quoted, "\t"),
    delimited(
      eachCell([NAMES, ...ROWS], (cell) => (/[a-z]/.test(cell) ? `'${cell.replace("icmp", "a, \\'b")}'` : cell)),
      ",",
    ),
    delimited([["Source IP", "Timestamp", ...NAMES], ...identified], "|", "\r"),
  ];
}

function arffSeeds() {
  const attributes = NAMES.map((name, at) => `@attribute '${name}' ${at < 4 ? "numeric" : "{a,b}"}\n`).join("");
  const rows = eachCell(ROWS, (cell) => cell.replace("icmp", "'a \\' b'") || "?");
  const sparse = rows.map((row, at) => [
    `{${row.map((cell, column) => `${column} ${cell}`).slice(at % 2)}}`,
    `{${at}}`,
  ]);
  const bodies = [
    delimited(rows, ","),
    delimited(rows, "\t"),
    delimited(rows, " ", " % row\n"),
    delimited(sparse, ","),
  ];
  return bodies.map((body) => `% Made up\n@relation flows\n${attributes}\n@data\n${body}% End\n`);
}

function zeekSeeds() {
  const body = delimited([["#fields", ...NAMES], ...eachCell(ROWS, (cell) => cell || "-")], "\t");
  const log = `#separator \\x09\n#path\tconn\n${body}#close\t2026-01-01-00-00-00\n`;
  return [log + log, log.replace(/\t(?=\w+$)/gm, "   ")];
}

function zipSeeds() {
  const rows = delimited([NAMES, ...ROWS], ",");
  return [zipFile({ "rows.csv": rows }), zipFile({ "a/": "", "a/README": "Rows", "a/2.arff": arffSeeds()[0] })];
}

function jsonSeeds() {
  const objects = ROWS.map((row) => Object.fromEntries(NAMES.map((name, at) => [name, typed(row[at])])));
  const nested = objects.map((object, at) => ({ ...object, tcp: { flags: [at, true], syn: at > 3 } }));
  return [objects, nested].map((rows) => rows.map((row) => JSON.stringify(row)).join("\n"));
}

function parquetSeeds() {
  const columnData = NAMES.map((name, at) => ({ name, data: ROWS.map((row) => typed(row[at])) }));
  const others = { when: (at) => new Date(at), big: (at) => BigInt(at) << 40n, odd: (at) => at % 2 === 1 };
  columnData.push(...Object.entries(others).map(([name, value]) => ({ name, data: ROWS.map((_, at) => value(at)) })));
  return ["UNCOMPRESSED", "SNAPPY"].map((codec) => parquetWriteBuffer({ columnData, codec, rowGroupSize: 8 }));
}

const words = text([
  "label",
  "Infinity",
  "1,5",
  "1.000,5",
  "N/A",
  "@data",
  "@attribute",
  "sep=;",
  "#fields\t",
  "{0 1}",
  "{2}",
]);

export const TABLE_TARGETS = {
  csv: { seeds: csvSeeds, samples: /\.(csv|tsv|txt)(\.gz)?$/, mutate: sometimesGzipped(words), read: readAndPredict },
  arff: { seeds: arffSeeds, samples: /\.arff(\.gz)?$/, mutate: words, read: readAndPredict },
  "zeek-tables": {
    seeds: zeekSeeds,
    samples: /\.labeled(\.gz)?$/,
    mutate: sometimesGzipped(words),
    read: readAndPredict,
  },
  zip: { seeds: zipSeeds, samples: /\.zip$/, mutate: oneOf(inPlace, inPlace, binary), read: readAndPredict },
  "json-lines": {
    seeds: jsonSeeds,
    samples: /\.jsonl/,
    mutate: oneOf(words, repeated(jsonLine)),
    read: readAndPredict,
  },
  parquet: {
    seeds: parquetSeeds,
    samples: /\.parquet$/,
    mutate: sometimesGzipped(oneOf(inPlace, inPlace, binary)),
    read: readAndPredict,
  },
  "learner-lists": {
    seeds: () => ["forest(trees=5 balance=weights),stacking(base=knn(vote=a|b),svm)"],
    mutate: text(["stacking(base=", "select=fisher(count=2)"]),
    read: (_, bytes) => parseCandidates(`${bytes}`),
  },
};
