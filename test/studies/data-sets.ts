import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { Random } from "weir-ids";

export function writeLines(path, lines) {
  const text = `${lines.join("\n")}\n`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, path.endsWith(".gz") ? gzipSync(text) : text);
}

/** Rows of `width` numbers, of which the first three tell the labels apart. `line` lays each out. */
function rowsOf(count, width, labels, seed, line) {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, row) => {
    const label = labels[row % labels.length];
    const centre = (column) => (column < 3 ? 6 * [...new Set(labels)].indexOf(label) : 0);
    const numbers = Array.from({ length: width }, (_, column) => (centre(column) + random.normal()).toFixed(3));
    return line(numbers, label, row).join(",");
  });
}

const fillers = (count) => Array.from({ length: count }, (_, at) => `f${at}`);

/** Headerless, as published. NSL-KDD ends a row with a difficulty, and KDD Cup 99 with a full stop. */
export function kddRows(count, seed, ending) {
  const labels = ["normal", "normal", "neptune", "satan"];
  return rowsOf(count, 37, labels, seed, (numbers, label) => [0, "tcp", "http", "SF", ...numbers, label + ending]);
}

/** Four rows in five are normal, and some rates are infinite. */
export function cicRows(count) {
  const head = [" Destination Port", " Total Backward Packets", "Init_Win_bytes_forward", " Flow IAT Mean"];
  const labels = ["BENIGN", "BENIGN", "BENIGN", "BENIGN", "DDoS"];
  const line = (numbers, label, row) => [...numbers, row % 7 ? 1 : "Infinity", label];
  return [[...head, ...fillers(7), "Flow Bytes/s", " Label"].join(","), ...rowsOf(count, 11, labels, 1, line)];
}

/** Every row stands twice. */
export function phishingRows(count) {
  const names = ["having_IP_Address", "SSLfinal_State", "Statistical_report", ...fillers(3), "Result"];
  const rows = rowsOf(count / 2, 6, [-1, 1], 1, (numbers, label) => [...numbers, label]);
  return ["@relation phishing", ...names.map((name) => `@attribute ${name} numeric`), "@data", ...rows, ...rows];
}

/** A table whose first columns are `head`, with a clock running backwards and the class in `label`. */
export function flowRows(count, seed, head, label) {
  const clock = (row) => new Date(Date.UTC(2019, 7, 19) - 1000 * row).toISOString().slice(0, 19).replace("T", " ");
  const line = (numbers, name, row) => [...numbers, clock(row), name];
  const rows = rowsOf(count, head.length + 4, ["Normal", "Normal", "DoS"], seed, line);
  return [[...head, ...fillers(4), "StartTime", label].join(","), ...rows];
}
