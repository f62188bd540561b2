import type { Content } from "../content.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import type { Cells } from "./cells.ts";
import type { Line } from "./line.ts";
import type { Members } from "./members.ts";

/** Reads one entry and sends on what it tells. False if the entry cannot be understood. */
export type EntryReader<Entry> = (entry: Entry, outlet: RecordOutlet) => boolean;

export interface LogFormat {
  readonly gives: readonly Content[];
  /** A server writes it. Any other is written by what watches a network. */
  readonly isServerLog?: boolean;
  /** What to do about an entry that cannot be read. */
  readonly advice: string;
}

/** A log whose entries are flat rows with named columns. */
export interface TableFormat<Column extends string = string> extends LogFormat {
  readonly columns: readonly Column[];
  /** Columns that no other kind of log has together. */
  readonly telltale: readonly Column[];
  /** For Zeek's JSON: members of which each entry has one, and those of other logs none. */
  readonly alwaysSet?: readonly string[];
  readonly required: readonly Column[];
  /** `places` has -1 for a column that the log lacks. */
  reader(places: Readonly<Record<Column, number>>): EntryReader<Cells>;
}

export interface JsonReader {
  read: EntryReader<Members>;
  /** Sends on what it still holds. */
  end?(): void;
}

/** A log of JSON lines. `open` gives a reader for one file. */
export interface JsonFormat extends LogFormat {
  claims(entry: Members): boolean;
  open(outlet: RecordOutlet): JsonReader;
}

/** A log of plain lines. Its reader gives undefined for a line of another format. */
export interface TextFormat extends LogFormat {
  open(): (line: Line, outlet: RecordOutlet) => boolean | undefined;
}

/** Log shippers turn `id.orig_h` into `id_orig_h`, and spreadsheets add quotes. */
const columnKey = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

export function placesIn(header: readonly string[], { columns }: TableFormat): Record<string, number> {
  const keys = header.map(columnKey);
  return Object.fromEntries(columns.map((column) => [column, keys.indexOf(columnKey(column))]));
}
