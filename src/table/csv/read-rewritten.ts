import type { Input } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { TableBuilder } from "../builder.ts";
import { batches } from "./blocks.ts";
import { type Head, SAMPLE_LINES } from "./layout.ts";
import { readBody } from "./read-body.ts";
import { type Dialect, isBlank, splitRecords } from "./split.ts";

/** Turns whole lines, each ended by a line feed, into as many lines of CSV, so messages keep the file's line numbers. */
export type Rewrite = (lines: string, firstLine: number) => Iterable<string>;

/** The rows of a format that is nearly CSV. */
export interface RewrittenBody {
  readonly names: readonly string[];
  /** Of the rewritten lines. */
  readonly dialect: Dialect;
  /** How many lines stand above the rows. */
  readonly headerLines: number;
  /** Starts a pass over the rows: first one over a sample, then one over all. */
  rewriter(): Rewrite;
}

const BATCH_BYTES = 1 << 20;

/** Adds the rows to a table through the CSV reader, which parses them on every thread. */
export function readRewritten(
  input: Input,
  head: Head,
  { names, dialect, headerLines, rewriter }: RewrittenBody,
  table: TableBuilder,
  options: RunOptions,
): Promise<void> {
  const [{ name }, { newline }, firstLine] = [input, head, headerLines + 1];
  const withLineFeeds = (text: string): string => (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text);
  const start = [...rewriter()(withLineFeeds(head.text(headerLines, SAMPLE_LINES) + newline), firstLine)].join("");
  const sample = splitRecords(start, dialect).records.filter((record) => !isBlank(record));
  const lines = { name, dialect: { delimiter: "", quote: "", newline }, offset: head.offset(headerLines), firstLine };
  const csv = {
    get position() {
      return input.position;
    },
    async *chunks(signal?: AbortSignal) {
      const rewrite = rewriter();
      for await (const { bytes, blocks } of batches(input.chunks(signal), lines, BATCH_BYTES)) {
        for (const block of blocks) {
          const text = withLineFeeds(bytes.toString("utf8", block.start, block.end));
          for (const part of rewrite(text, block.firstLine)) yield Buffer.from(part);
        }
      }
    },
  };
  return readBody(csv, { name, names, dialect, offset: 0, firstLine, sample }, table, options);
}
