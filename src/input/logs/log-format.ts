import type { RecordFormat } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import type { Cells } from "./cells.ts";

/** Fills the outlet's record from one entry and sends it on. False if the entry cannot be understood. */
export type EntryReader = (cells: Cells, outlet: RecordOutlet) => boolean;

/** A log whose entries are flat rows with named columns. */
export interface LogFormat<Column extends string = string> {
  readonly name: RecordFormat;
  readonly columns: readonly Column[];
  /** Columns that no other kind of log has together. */
  readonly telltale: readonly Column[];
  readonly required: readonly Column[];
  /** `places` has -1 for a column that the log lacks. */
  reader(places: Readonly<Record<Column, number>>): EntryReader;
}

/** Log shippers turn `id.orig_h` into `id_orig_h`, and spreadsheets add quotes. */
const columnKey = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

export function placesIn(header: readonly string[], { columns }: LogFormat): Record<string, number> {
  const keys = header.map(columnKey);
  return Object.fromEntries(columns.map((column) => [column, keys.indexOf(columnKey(column))]));
}
