import { type CompressionCodec, parquetMetadata, parquetSchema, type SchemaTree } from "hyparquet";
import { CompressionCodecs } from "./internals.ts";
import type { ParquetKernel } from "./kernel.ts";
import type { Source } from "./source.ts";
import { ThriftReader } from "./thrift.ts";

/** Where the pages lie of a column that has no columns inside it, in one row group. */
export interface Chunk {
  readonly start: number;
  readonly length: number;
  readonly codec: CompressionCodec;
}

export interface RowGroup {
  readonly rows: number;
  /** In the order of the schema's leaves. */
  readonly chunks: readonly Chunk[];
}

/** A file ends with its footer, the footer's length in four bytes, and "PAR1". */
const TAIL_BYTES = 8;
/** The numbers of the fields in Parquet's Thrift definition. */
const FILE = { rowGroups: 4 };
const GROUP = { chunks: 1, rows: 3 };
const CHUNK = { filePath: 1, column: 3 };
const COLUMN = { codec: 4, length: 7, dataStart: 9, dictionaryStart: 11 };
const NO_STRUCTS = Uint8Array.of(0x0c);

function readChunk(reader: ThriftReader, fileSize: number): Chunk {
  const { fields } = reader;
  if (fields[CHUNK.filePath] || !fields[CHUNK.column]) throw new Error("a column is stored elsewhere");
  reader.struct(fields[CHUNK.column]);
  const start = fields[COLUMN.dictionaryStart] || fields[COLUMN.dataStart];
  const length = fields[COLUMN.length];
  if (!(start >= 0 && length >= 0 && start + length <= fileSize)) throw new Error("a column lies outside the file");
  return { start, length, codec: CompressionCodecs[fields[COLUMN.codec]] };
}

function readGroup(reader: ThriftReader, fileSize: number): RowGroup {
  const rows = reader.fields[GROUP.rows];
  if (!Number.isSafeInteger(rows) || rows < 0) throw new Error("a row group has no size");
  return { rows, chunks: reader.list(reader.fields[GROUP.chunks], () => readChunk(reader, fileSize)).items };
}

/** The library allocates each list at the size that it claims, so it only gets a footer that has been walked. */
function readSchema(footer: Buffer, kernel: ParquetKernel): SchemaTree {
  const length = footer.length - TAIL_BYTES;
  const walked = kernel.room("stored", Uint8Array, length);
  walked.set(footer.subarray(0, length));
  new ThriftReader(kernel, walked).struct(walked.byteOffset);
  footer.writeUInt32LE(length, length);
  return parquetSchema(parquetMetadata(footer));
}

export function readFooter(file: Source, kernel: ParquetKernel): { schema: SchemaTree; groups: RowGroup[] } {
  const tail = Buffer.alloc(TAIL_BYTES);
  file.read(tail, Math.max(0, file.size - TAIL_BYTES));
  const start = file.size - TAIL_BYTES - tail.readUInt32LE();
  if (start < 0 || tail.toString("latin1", 4) !== "PAR1") throw new Error("it lacks its footer");
  const footer = kernel.room("stored", Uint8Array, tail.readUInt32LE());
  file.read(footer, start);
  const reader = new ThriftReader(kernel, footer);
  reader.struct(footer.byteOffset);
  const groupsAt = reader.fields[FILE.rowGroups];
  const { items: groups, end } = reader.list(groupsAt, () => readGroup(reader, file.size));
  // The row groups are most of a footer, and the library would make objects of all their statistics.
  const [before, after] = [footer.subarray(0, groupsAt - footer.byteOffset), footer.subarray(end - footer.byteOffset)];
  return { schema: readSchema(Buffer.concat([before, NO_STRUCTS, after, tail]), kernel), groups };
}
