import { setImmediate } from "node:timers/promises";
import { InputError } from "../../core/errors.ts";
import type { Input } from "../../core/input.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { runInWorker, threadCount } from "../../core/workers.ts";
import { sharedArray } from "../arrays.ts";
import type { TableBuilder } from "../builder.ts";
import type { GrowingColumn } from "../growing-column.ts";
import { changeTexts, type Texts } from "../texts.ts";
import { type Batch, type Body, batches } from "./blocks.ts";
import { type FilledBlock, Filler, type FillJob } from "./fill.ts";
import { type DecimalMark, findAmbiguousPoint, findDecimalMark, groupedNumber, localNumber } from "./numbers.ts";

/** The rows of a delimited file and what its start showed about them. */
export interface DescribedBody extends Body {
  readonly names: readonly string[];
  /** The header as written, so that it is known when it recurs. */
  readonly header?: readonly string[];
  /** In a file that starts without a header: the columns that hold numbers, by which one further down is known. */
  readonly numeric?: readonly number[];
  readonly sample: readonly string[][];
}

interface Started {
  readonly job: FillJob;
  readonly batch: Batch;
  readonly helpers: Promise<FilledBlock[]>[];
}

const BATCH_BYTES = 24 << 20;
/** A block's text and cells fit in the processor's second cache. */
const BLOCK_BYTES = 192 << 10;
/** Below this, a thread takes longer to start than it saves. */
const BYTES_PER_HELPER = 2 << 20;

const helperCount = (bytes: number, options: RunOptions): number =>
  Math.min(threadCount(options) - 1, Math.floor(bytes / BYTES_PER_HELPER));

let helpersStarted: Promise<unknown> | undefined;

/** Starts the threads for a read of this size, so that they are ready when its first batch is. */
export function startHelpers(bytes: number, options: RunOptions): void {
  const length = helperCount(bytes, options);
  if (length > 0) helpersStarted ??= Promise.allSettled(Array.from({ length }, () => runInWorker("csv", "wake", null)));
}

async function help(job: FillJob): Promise<FilledBlock[]> {
  await helpersStarted;
  return runInWorker<FilledBlock[]>("csv", "fillBlocks", job);
}

class BodyReader {
  repeatedHeaders = 0;
  grouped: string | undefined;
  readonly mark: DecimalMark;
  private readonly columns: (GrowingColumn | undefined)[];

  constructor(
    private readonly body: DescribedBody,
    private readonly table: TableBuilder,
    private readonly options: RunOptions,
  ) {
    const mark = findDecimalMark(body.sample, body.dialect.delimiter);
    const numberIn = (cell = "") => localNumber(cell.trim(), mark) ?? groupedNumber(cell.trim(), mark) ?? cell;
    this.mark = mark;
    this.columns = body.names.map((name, at) =>
      table.column(
        name,
        body.sample.map((record) => numberIn(record[at])),
      ),
    );
  }

  /** Sets the other threads to work on a batch. */
  start(batch: Batch): Started {
    const { name, dialect, offset, firstLine, header, numeric } = this.body;
    const firstRows = [this.table.rows];
    for (const { start, end, lines } of batch.blocks) {
      // Empty lines need no room, and a row takes at least a byte for each column.
      const mostRows = Math.min(lines, Math.ceil((end - start) / this.columns.length));
      firstRows.push(firstRows[firstRows.length - 1] + mostRows);
    }
    this.table.reserve(firstRows[batch.blocks.length]);
    const job: FillJob = {
      ...batch,
      body: { name, dialect, offset, firstLine },
      header,
      numeric,
      mark: this.mark,
      firstRows,
      targets: this.columns.map((column) => column?.cells),
      claimed: sharedArray(Int32Array, 1),
    };
    const length = helperCount(batch.blocks.at(-1)?.end ?? 0, this.options);
    const helpers = Array.from({ length }, () => help(job));
    // A helper that starts too late to claim a block is never waited for.
    for (const helper of helpers) helper.catch(() => {});
    return { job, batch, helpers };
  }

  /** Joins in until the batch is parsed, then adds its rows to the table. */
  async finish(started: Started): Promise<void> {
    const blocks = (await this.parse(started)).sort((a, b) => a.index - b.index);
    const fault = blocks.find((block) => block.fault)?.fault;
    if (fault) throw new InputError(`${this.body.name}, ${fault}`);
    const textual = blocks.flatMap((block) => [...block.textual]);
    if (textual.length === 0) return this.accept(started.job, blocks);
    for (const at of textual) this.columns[at]?.becomeText(this.table.rows);
    return this.finish(this.start(started.batch));
  }

  private async parse({ job, helpers }: Started): Promise<FilledBlock[]> {
    const filler = new Filler(job);
    while (filler.next()) {
      await setImmediate();
      this.options.signal?.throwIfAborted();
    }
    const alone = filler.filled.length === job.blocks.length;
    return alone ? filler.filled : filler.filled.concat(...(await Promise.all(helpers)));
  }

  private accept({ firstRows }: FillJob, inOrder: FilledBlock[]): void {
    for (const { index, rows, texts, repeatedHeaders, grouped } of inOrder) {
      for (const [at, cells] of texts)
        this.columns[at]?.adoptCodes(this.withDecimalPoints(cells), firstRows[index], firstRows[index] + rows);
      this.table.acceptRows(firstRows[index], rows);
      this.repeatedHeaders += repeatedHeaders;
      this.grouped ??= grouped;
    }
  }

  /** So that the numbers in a column that also holds words can still be read. */
  private withDecimalPoints(cells: Texts): Texts {
    return this.mark === "," ? changeTexts(cells, ",", (cell) => `${localNumber(cell.trim(), ",") ?? cell}`) : cells;
  }
}

/** Adds the rows of a delimited file to a table. */
export async function readBody(
  input: Pick<Input, "chunks" | "position">,
  body: DescribedBody,
  table: TableBuilder,
  options: RunOptions,
): Promise<void> {
  const unclear = findAmbiguousPoint(body.sample, body.dialect.delimiter);
  if (unclear) {
    throw new InputError(
      `${body.name}: the point in "${unclear}" could mark a fraction or thousands; save the file with commas between values, decimal points and no thousands separators`,
    );
  }
  const reader = new BodyReader(body, table, options);
  let started: Started | undefined;
  // The other threads parse one batch while this one gathers the next.
  for await (const batch of batches(input.chunks(options.signal), body, BATCH_BYTES, BLOCK_BYTES)) {
    if (started) await reader.finish(started);
    table.advance(input.position);
    started = reader.start(batch);
  }
  if (started) await reader.finish(started);
  const { repeatedHeaders, grouped, mark } = reader;
  if (repeatedHeaders > 0) options.onNotice?.(`${body.name}: passed over ${repeatedHeaders} repeats of the header.`);
  if (grouped)
    options.onNotice?.(`${body.name}: numbers like "${grouped}" were read as ${groupedNumber(grouped, mark)}.`);
}
