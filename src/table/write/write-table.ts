import type { Table } from "../table.ts";
import { type RowOutput, writeRows } from "./write-rows.ts";

const ROWS_PER_FLUSH = 8192;

/** Writes a table that is in memory. */
export function writeTable(table: Table, output: RowOutput = {}): Promise<void> {
  return writeRows(output, table.columns, async ({ rows, flush }) => {
    for (let row = 0; row < table.rows; row++) {
      for (const column of table.columns) {
        if (column.type === "number") rows.number(column.values[row]);
        else rows.text(column.codes[row] < 0 ? undefined : column.levels[column.codes[row]]);
      }
      rows.endRow();
      if ((row + 1) % ROWS_PER_FLUSH === 0) await flush();
    }
  });
}
