import { writeFileSync } from "node:fs";
import { readTable } from "../../src/table/read-table.ts";
import { scratchFolder } from "../support/weir.ts";

/** A table as plain values by column name, with null for missing text. */
export function plain(table) {
  const values = (column) =>
    column.type === "number" ? [...column.values] : [...column.codes].map((code) => column.levels[code] ?? null);
  return Object.fromEntries(table.columns.map((column) => [column.name, values(column)]));
}

/** Call at the top of a test file. */
export function tableFiles() {
  const path = scratchFolder();
  let count = 0;
  const file = (content, name = `${count++}.csv`) => {
    writeFileSync(path(name), content);
    return path(name);
  };
  const read = async (content, options = {}) => {
    const notices = [];
    const table = await readTable(file(content), { ...options, onNotice: (notice) => notices.push(notice) });
    return { table, values: plain(table), notices: notices.join("\n") };
  };
  return { path, file, read };
}

export function csv(header, count, row) {
  return `${[header, ...Array.from({ length: count }, (_, at) => row(at))].join("\n")}\n`;
}
