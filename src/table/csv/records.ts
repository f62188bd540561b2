import { openInput } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { batches } from "./blocks.ts";
import { findLayout, Head, type Layout } from "./layout.ts";
import { isBlank, splitRecords } from "./split.ts";

export interface RecordBatch {
  /** Cells as text, each record with its own width. Cells may have spaces around them. */
  readonly records: string[][];
  /** The line of the file on which a record starts. */
  line(index: number): number;
}

const BATCH_BYTES = 1 << 18;

export function noteTitles({ name, titles, firstLine }: Layout, { onNotice }: RunOptions): void {
  if (titles > 0) onNotice?.(`${name}: the table starts at line ${firstLine}; the text above it was passed over.`);
}

/** The records of a delimited file, in flat memory, from its header or first row on. Empty rows are left out. */
export async function* csvRecords(path: string, options: RunOptions = {}): AsyncGenerator<RecordBatch> {
  const input = await openInput(path);
  try {
    const layout = findLayout(await Head.of(input), input.name);
    noteTitles(layout, options);
    for await (const { bytes, blocks } of batches(input.chunks(options.signal), layout, BATCH_BYTES)) {
      for (const { start, end, firstLine } of blocks) {
        const text = bytes.toString("utf8", start, end);
        const { records, linesBefore } = splitRecords(text, layout.dialect);
        const kept = [...records.keys()].filter((index) => !isBlank(records[index]));
        if (kept.length === 0) continue;
        yield { records: kept.map((index) => records[index]), line: (index) => firstLine + linesBefore(kept[index]) };
      }
    }
  } finally {
    await input.close();
  }
}
