import { InputError } from "../core/errors.ts";
import type { Input } from "../core/input.ts";
import type { RunOptions } from "../core/run-options.ts";
import type { TableBuilder } from "./builder.ts";
import { uniqueNames } from "./column-names.ts";
import type { Head } from "./csv/layout.ts";
import { type Rewrite, readRewritten } from "./csv/read-rewritten.ts";
import { countLines } from "./csv/split.ts";

const MAX_HEADER_LINES = 40;
const FIELDS = "#fields\t";
/** IoT-23 sets its labels apart by three spaces, in the header and in the rows. */
const SPACED = "   ";
const UNSET = /(?<=^|\t)-(?=\t|$)/gm;

export function startsLikeZeek(head: Head): boolean {
  return /^#(separator |fields\t)/.test(head.text(0, 1));
}

/** A log in Zeek's tab-separated form, or several of one kind joined with `cat`. */
export async function readZeek(input: Input, head: Head, table: TableBuilder, options: RunOptions): Promise<void> {
  const lines = head.text(0, MAX_HEADER_LINES).split(head.newline);
  const header = lines.find((line) => line.startsWith(FIELDS))?.trimEnd();
  if (!header) throw new InputError(`${input.name} starts like a Zeek log but has no #fields line with tabs in it`);
  const rewrite: Rewrite = (text, firstLine) => {
    const rows = text.replace(/^#.*/gm, (comment, at) => {
      if (!comment.startsWith(FIELDS) || comment.trimEnd() === header) return "";
      const line = firstLine + countLines(text.slice(0, at), "\n");
      throw new InputError(`${input.name}, line ${line}: a log with other fields starts here; give it as its own file`);
    });
    return [(header.includes(SPACED) ? rows.replaceAll(SPACED, "\t") : rows).replace(UNSET, "")];
  };
  const names = uniqueNames(header.slice(FIELDS.length).replaceAll(SPACED, "\t").split("\t"));
  // Zeek quotes nothing, and escapes control characters, so this one never opens a value.
  const dialect = { delimiter: "\t", quote: "\x01", newline: "\n" } as const;
  return readRewritten(input, head, { names, dialect, headerLines: 0, rewriter: () => rewrite }, table, options);
}
