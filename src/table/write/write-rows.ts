import { createWriteStream } from "node:fs";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { explainSystemError, InputError } from "../../core/errors.ts";
import { replaceFile } from "../../core/output-file.ts";
import { loadCodec, type RowFormat } from "./codecs.ts";
import type { EncodedRows, OutputColumn, RowEncoder } from "./row-encoder.ts";
import { Sender } from "./sender.ts";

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
   * Sends the rows given so far, or `encoded` rows in their place, and waits while the destination is behind. With
   * `onWritten`, the memory of `encoded` is borrowed until that is called.
   */
  flush(encoded?: EncodedRows, onWritten?: () => void): Promise<void>;
}

const ENDINGS: Record<string, RowFormat> = { csv: "csv", jsonl: "jsonl", ndjson: "jsonl", parquet: "parquet" };
const HARMLESS_ENDINGS = [undefined, "txt", "out"];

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

async function fillStream<Result>(
  stream: Writable,
  { format, gzip, keepsChunks }: { format: RowFormat; gzip: boolean; keepsChunks?: boolean },
  columns: readonly OutputColumn[],
  produce: (writer: RowWriter) => Promise<Result>,
): Promise<Result> {
  const codec = await loadCodec(format);
  const rows = codec.encoder(columns);
  const envelope = codec.envelope(columns);
  const sender = new Sender(stream, gzip);
  // The header waits for the first row, so a run that is refused prints nothing.
  let header: Uint8Array | undefined = envelope.header;
  const send = (bytes: Uint8Array, onWritten?: () => void): void => {
    const copied = header !== undefined || keepsChunks || !onWritten;
    sender.send(copied ? Buffer.concat(header ? [header, bytes] : [bytes]) : bytes, onWritten);
    header = undefined;
  };
  const flush = (encoded = rows.take(), onWritten?: () => void): Promise<void> => {
    envelope.note?.(encoded);
    if (encoded.bytes.length > 0) send(encoded.bytes, onWritten);
    return sender.keepUp();
  };
  const result = await produce({ format, rows, flush });
  await flush(rows.takeAll());
  send(envelope.footer?.() ?? new Uint8Array());
  await sender.finish();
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
