import { InputError } from "../../core/errors.ts";
import { copyToShared } from "../arrays.ts";
import { countLines, type Dialect } from "./split.ts";

/** Whole records, as a stretch of a batch's bytes. */
export interface Block {
  readonly start: number;
  readonly end: number;
  /** Counted from 1, in the file. */
  readonly firstLine: number;
  /** No fewer than its records. */
  readonly lines: number;
}

export interface Batch {
  readonly bytes: Buffer;
  readonly blocks: readonly Block[];
}

/** Where a file's records begin, and how they are written. */
export interface Body {
  readonly name: string;
  readonly dialect: Dialect;
  readonly offset: number;
  readonly firstLine: number;
}

/** Small enough that a block's text and cells die young, in the processor's cache. */
const BLOCK_BYTES = 48 << 10;
export const MAX_RECORD_BYTES = 4 << 20;
const [SPACE, CARRIAGE_RETURN, BACKSLASH] = [0x20, 0x0d, 0x5c];

const isPadding = (byte: number): boolean => byte === SPACE || byte === CARRIAGE_RETURN;

/** The first place from `start` that holds either byte, or the end. */
function findEither(bytes: Buffer, start: number, one: number, other: number): number {
  const { length } = bytes;
  for (let at = start; at < length; at++) {
    const byte = bytes[at];
    if (byte === one || byte === other) return at;
  }
  return length;
}

/** The place of the quote that closes the value opened at `start`, or the end. */
function closingQuote(bytes: Buffer, start: number, backslashes?: boolean): number {
  const quote = bytes[start];
  let at = findEither(bytes, start + 1, quote, backslashes ? BACKSLASH : quote);
  while (bytes[at] === BACKSLASH) at = findEither(bytes, at + 2, quote, BACKSLASH);
  return at;
}

/** Finds where records end in bytes that hold quotes, inside which a line end does not count. */
function quotedEnd(bytes: Buffer, wanted: number, { name, dialect }: Body, firstLine: number): number {
  const [delimiter, quote, newline] = Buffer.from(dialect.delimiter + dialect.quote + dialect.newline);
  /** The nearest place in the direction of `step` that is not padding. */
  const skipPadding = (from: number, step: number): number => {
    let at = from + step;
    while (isPadding(bytes[at]) && bytes[at] !== delimiter && bytes[at] !== newline) at += step;
    return at;
  };
  const isEdge = (at: number) => at < 0 || at >= bytes.length || bytes[at] === delimiter || bytes[at] === newline;
  const block = bytes.subarray(0, wanted);
  let [end, lastQuote] = [0, -1];
  for (let at = 0; at < bytes.length && end < wanted; at++) {
    at = findEither(bytes, at, quote, newline);
    // After a line without quotes, more are likely, and the system's search passes them much faster.
    if (bytes[at] === newline && lastQuote < end) {
      const next = block.indexOf(quote, at);
      at = block.lastIndexOf(newline, next < 0 ? wanted : next);
    } else if (bytes[at] === quote) lastQuote = at;
    if (bytes[at] === quote && isEdge(skipPadding(at, -1))) {
      while (bytes[at] === quote) at = skipPadding(closingQuote(bytes, at, dialect.backslashes), 1);
      if (!isEdge(at)) {
        const line = firstLine + countLines(bytes.subarray(0, at), newline);
        throw new InputError(`${name}, line ${line}: text follows a closing quote; double each quote inside a value`);
      }
    }
    if (bytes[at] === newline) end = at + 1;
  }
  return end;
}

/** The length of the whole records at the start of `bytes`, about one block of them; 0 if none is whole. */
function blockLength(bytes: Buffer, body: Body, firstLine: number, wanted: number): number {
  const newline = body.dialect.newline.charCodeAt(0);
  const end = bytes.indexOf(newline, wanted) + 1 || bytes.lastIndexOf(newline) + 1;
  const { quote } = body.dialect;
  const quoted = quote !== "" && bytes.subarray(0, end).includes(quote.charCodeAt(0));
  return quoted ? quotedEnd(bytes, end, body, firstLine) : end;
}

function cutBlocks(bytes: Buffer, body: Body, line: number, blockBytes: number): Block[] {
  const blocks: Block[] = [];
  for (let start = 0, firstLine = line; ; ) {
    const end = start + blockLength(bytes.subarray(start), body, firstLine, blockBytes);
    if (end === start) return blocks;
    const lines = countLines(bytes.subarray(start, end), body.dialect.newline.charCodeAt(0));
    blocks.push({ start, end, firstLine, lines });
    [start, firstLine] = [end, firstLine + lines];
  }
}

/**
 * Gathers chunks into shared memory, at least `batchBytes` at a time, and cuts them into blocks that any thread can
 * parse alone. A batch stays valid while the next is gathered, and no longer.
 */
export async function* batches(
  chunks: AsyncIterable<Buffer>,
  body: Body,
  batchBytes: number,
  blockBytes = BLOCK_BYTES,
): AsyncGenerator<Batch> {
  const allocate = () => Buffer.from(new SharedArrayBuffer(batchBytes + 2 * MAX_RECORD_BYTES));
  let [buffer, spare] = [allocate(), allocate()];
  let [length, skip, line] = [0, body.offset, body.firstLine];
  const causes = `${body.dialect.quote && "a quote is never closed, or "}the row is over 4 MiB`;
  const unfinished = () => new InputError(`${body.name}, line ${line}: ${causes}; repair the row`);

  function takeBatch(): Batch {
    const batch = { bytes: buffer, blocks: cutBlocks(buffer.subarray(0, length), body, line, blockBytes) };
    const last = batch.blocks.at(-1);
    if (last) line = last.firstLine + last.lines;
    if (length - (last?.end ?? 0) > MAX_RECORD_BYTES) throw unfinished();
    return batch;
  }

  for await (const chunk of chunks) {
    for (let at = Math.min(skip, chunk.length); at < chunk.length; ) {
      const piece = chunk.subarray(at, at + MAX_RECORD_BYTES - 1);
      copyToShared(piece, buffer, length);
      [at, length] = [at + piece.length, length + piece.length];
      if (length < batchBytes) continue;
      const batch = takeBatch();
      const end = batch.blocks.at(-1)?.end;
      if (end === undefined) continue;
      yield batch;
      length = buffer.copy(spare, 0, end, length);
      [buffer, spare] = [spare, buffer];
    }
    skip = Math.max(0, skip - chunk.length);
  }
  if (length === 0) return;
  if (buffer[length - 1] !== body.dialect.newline.charCodeAt(0)) length += buffer.write(body.dialect.newline, length);
  const batch = takeBatch();
  if (batch.blocks.at(-1)?.end !== length) throw unfinished();
  yield batch;
}
