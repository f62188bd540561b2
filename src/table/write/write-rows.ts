import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { explainSystemError, InputError } from "../../core/errors.ts";
import { replaceFile } from "../../core/output-file.ts";
import { loadCodec, type RowFormat } from "./codecs.ts";
import type { EncodedRows, OutputColumn, RowEncoder } from "./row-encoder.ts";

export interface RowOutput {
  /** A file, whose ending chooses the format, or a stream, which is left open. Standard output if absent or `-`. */
  output?: string | Writable;
  /** For a stream, or a file with no known ending. The default is CSV. */
  format?: RowFormat;
}

export interface RowWriter {
  readonly format: RowFormat;
  readonly rows: RowEncoder;
  /**
   * Sends the rows given so far, or `encoded` rows in their place, and waits while the destination is behind. The
   * memory of `encoded` may be reused once a later call with rows has finished.
   */
  flush(encoded?: EncodedRows): Promise<void>;
}

const ENDINGS: Record<string, RowFormat> = { csv: "csv", jsonl: "jsonl", ndjson: "jsonl", parquet: "parquet" };
const HARMLESS_ENDINGS = [undefined, "txt", "out"];
/** Higher levels take several times as long and save little on rows of numbers. */
const GZIP_LEVEL = 2;

function formatOf(path: string, wanted: RowFormat | undefined): { format: RowFormat; gzip: boolean } {
  const [, ending, gz] = /(?:\.([a-z][a-z\d]*))??(\.gz)?$/.exec(path.toLowerCase()) ?? [];
  const named = Object.hasOwn(ENDINGS, ending) ? ENDINGS[ending] : undefined;
  if (named && wanted && named !== wanted) {
    throw new InputError(`${path} is named as ${named}, but ${wanted} was asked for; change one of them`);
  }
  const format = named ?? (ending === "json" ? "jsonl" : wanted) ?? (HARMLESS_ENDINGS.includes(ending) && "csv");
  if (!format) throw new InputError(`cannot write ${path}: end its name with .csv, .csv.gz, .jsonl or .parquet`);
  return { format, gzip: gz !== undefined };
}

async function gzipMember(bytes: Uint8Array): Promise<Uint8Array> {
  const { gzip } = await import("node:zlib");
  return promisify(gzip)(bytes, { level: GZIP_LEVEL, chunkSize: Math.max(1024, bytes.length) });
}

function copyOf(rows: EncodedRows): EncodedRows {
  return { ...rows, bytes: Buffer.from(rows.bytes) };
}

async function fillStream<Result>(
  stream: Writable,
  { format, gzip, keepsChunks }: { format: RowFormat; gzip: boolean; keepsChunks?: boolean },
  columns: readonly OutputColumn[],
  produce: (writer: RowWriter) => Promise<Result>,
): Promise<Result> {
  const codec = await loadCodec(format);
  const rows = codec.encoder(columns);
  const envelope = codec.envelope(columns);
  const write = promisify((bytes: Uint8Array, done: (error?: Error | null) => void) => stream.write(bytes, done));
  let { header } = envelope;
  let sending = Promise.resolve();
  // One piece is compressed and written while the next is made.
  const send = async (bytes: Uint8Array): Promise<void> => {
    const piece = header.length > 0 || keepsChunks ? Buffer.concat([header, bytes]) : bytes;
    header = Buffer.alloc(0);
    const previous = sending;
    sending = Promise.all([gzip ? gzipMember(piece) : piece, previous]).then(([ready]) => write(ready));
    sending.catch(() => {});
    await previous;
  };
  // The header waits for the first row, so a run that is refused prints nothing.
  const flush = async (encoded = copyOf(rows.take())): Promise<void> => {
    envelope.note?.(encoded);
    if (encoded.bytes.length > 0) await send(encoded.bytes);
  };
  const result = await produce({ format, rows, flush });
  await flush(rows.takeAll());
  await send(envelope.footer?.() ?? new Uint8Array());
  await sending;
  return result;
}

/**
 * Streams the rows that `produce` gives as CSV, JSON Lines or Parquet. It should call `flush` every few thousand
 * rows. A file appears whole or not at all.
 */
export async function writeRows<Result>(
  { output = "-", format }: RowOutput,
  columns: readonly OutputColumn[],
  produce: (writer: RowWriter) => Promise<Result>,
): Promise<Result> {
  if (output === "-" || typeof output !== "string") {
    const stream = output === "-" ? process.stdout : output;
    return fillStream(stream, { format: format ?? "csv", gzip: false, keepsChunks: output !== "-" }, columns, produce);
  }
  const encoding = formatOf(output, format);
  return replaceFile(output, async (draft) => {
    const file = createWriteStream(draft);
    const closed = finished(file);
    try {
      await Promise.race([closed, new Promise((resolve) => file.once("ready", () => resolve(undefined)))]);
      return await fillStream(file, encoding, columns, produce);
    } finally {
      file.end();
      await closed.catch((error) => Promise.reject(explainSystemError(error, `write ${output}`)));
    }
  });
}
