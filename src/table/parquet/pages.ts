import type { CompressionCodec, Compressors, Encoding } from "hyparquet";
import { snappyUncompressor } from "hysnappy";
import { InputError } from "../../core/errors.ts";
import type { Chunk } from "./footer.ts";
import { decompressPage, Encodings } from "./internals.ts";
import type { ParquetKernel } from "./kernel.ts";
import type { Source } from "./source.ts";
import { ThriftReader } from "./thrift.ts";

/** For one column of one row group. Writers keep to about a million rows. */
const MAX_VALUES = 2 ** 25;
const MAX_CHUNK_BYTES = 2 ** 31 - 1;
const MAX_PAGE_BYTES = 2 ** 28;
/** The length that stands before some runs takes this many bytes. */
export const LENGTH_BYTES = 4;

/** The numbers of the fields in Parquet's Thrift definition. A header holds one of three structs, by the page's kind. */
const HEADER = { size: 2, packedSize: 3, first: 5, dictionary: 7, second: 8 };
const ANY = { count: 1 };
const FIRST = { encoding: 2 };
const SECOND = { encoding: 4, definitionBytes: 5, repetitionBytes: 6, compressed: 7 };

export interface PackedPage {
  /** Data pages come in two versions. */
  readonly kind: "dictionary" | "first" | "second";
  /** Of its values, the missing ones included. */
  readonly count: number;
  readonly encoding: Encoding;
  /** The second version never compresses its levels, and so gives their lengths in its header. */
  readonly repetitionBytes: number;
  readonly definitionBytes: number;
  readonly codec: CompressionCodec;
  readonly bytes: Uint8Array;
  /** Once unpacked. */
  readonly size: number;
}

/** A data page, uncompressed. */
export interface DataPage {
  readonly repetitionRuns: Uint8Array;
  readonly definitionRuns: Uint8Array;
  readonly values: Uint8Array;
}

/** Where one is 0, a page stores no such levels. */
export interface HighestLevels {
  readonly repetition: number;
  readonly definition: number;
}

const codecs: Compressors = { SNAPPY: snappyUncompressor() };

/** Nearly every file uses Snappy, and the other codecs take longer to load than a small one takes to read. */
export async function loadCodecs(chunks: readonly Chunk[]): Promise<void> {
  if (chunks.every(({ codec }) => codec === "SNAPPY" || codec === "UNCOMPRESSED")) return;
  const { SNAPPY: _, ...others } = (await import("hyparquet-compressors")).compressors;
  Object.assign(codecs, others);
}

function readPage(reader: ThriftReader, chunk: Uint8Array, at: number, codec: CompressionCodec): PackedPage {
  const { fields } = reader;
  const start = reader.struct(at) - chunk.byteOffset;
  const size = fields[HEADER.size];
  const packedSize = fields[HEADER.packedSize];
  const kind = fields[HEADER.first] ? "first" : fields[HEADER.second] ? "second" : "dictionary";
  if (!fields[HEADER[kind]]) throw new Error("a page is of no known type");
  reader.struct(fields[HEADER[kind]]);
  const count = fields[ANY.count];
  if (!(count >= 0 && packedSize >= 0 && size >= 0)) throw new Error("a page has no size");
  const isSecond = kind === "second";
  return {
    kind,
    count,
    encoding: kind === "dictionary" ? "PLAIN" : Encodings[fields[(isSecond ? SECOND : FIRST).encoding]],
    repetitionBytes: isSecond ? fields[SECOND.repetitionBytes] : 0,
    definitionBytes: isSecond ? fields[SECOND.definitionBytes] : 0,
    codec: isSecond && fields[SECOND.compressed] === 0 ? "UNCOMPRESSED" : codec,
    bytes: chunk.subarray(start, start + packedSize),
    size,
  };
}

function tooLarge(place: string): InputError {
  return new InputError(
    `${place} has over ${MAX_VALUES} values or 2 GiB in one row group, ` +
      "or 256 MiB in one page; write the file with smaller row groups",
  );
}

/** The pages are valid until the next chunk is read. A few bytes of a header can ask for gigabytes, hence the bounds. */
export function readPages(file: Source, chunk: Chunk, kernel: ParquetKernel, place: string): PackedPage[] {
  if (chunk.length > MAX_CHUNK_BYTES) throw tooLarge(place);
  const bytes = kernel.room("stored", Uint8Array, chunk.length);
  file.read(bytes, chunk.start);
  const reader = new ThriftReader(kernel, bytes);
  const pages: PackedPage[] = [];
  for (let at = bytes.byteOffset, values = 0, size = 0; at < bytes.byteOffset + bytes.length - 1; ) {
    const page = readPage(reader, bytes, at, chunk.codec);
    values += page.count;
    size += page.size;
    if (page.size > MAX_PAGE_BYTES || values > MAX_VALUES || size > MAX_CHUNK_BYTES) throw tooLarge(place);
    pages.push(page);
    at = page.bytes.byteOffset + page.bytes.length;
  }
  return pages;
}

/** The page from `start` on, valid until the next is unpacked. */
export function unpack({ bytes, size, codec }: PackedPage, start: number, kernel: ParquetKernel): Uint8Array {
  if (codec === "UNCOMPRESSED") return bytes.subarray(start);
  const page = kernel.room("page", Uint8Array, size - start);
  // The library's LZ4 fails on an empty page, such as the dictionary of a column with no values.
  if (page.length === 0) return page;
  // Some codecs take the whole buffer that their input views.
  page.set(decompressPage(codec === "SNAPPY" ? bytes.subarray(start) : bytes.slice(start), page.length, codec, codecs));
  return page;
}

/** Where the runs end whose length stands at `start`. */
function runsEnd(page: Uint8Array, start: number): number {
  const length = page[start] | (page[start + 1] << 8) | (page[start + 2] << 16) | (page[start + 3] << 24);
  return start + LENGTH_BYTES + (length >>> 0);
}

export function unpackDataPage(packed: PackedPage, highest: HighestLevels, kernel: ParquetKernel): DataPage {
  if (packed.kind === "first") {
    const page = unpack(packed, 0, kernel);
    const middle = highest.repetition > 0 ? runsEnd(page, 0) : 0;
    const end = highest.definition > 0 ? runsEnd(page, middle) : middle;
    return {
      repetitionRuns: page.subarray(LENGTH_BYTES, middle),
      definitionRuns: page.subarray(middle + LENGTH_BYTES, end),
      values: page.subarray(end),
    };
  }
  const { bytes, repetitionBytes: middle, definitionBytes, size } = packed;
  const end = middle + definitionBytes;
  if (!(middle >= 0 && middle <= end && end <= Math.min(size, bytes.length)))
    throw new Error("a page's levels have no size");
  return {
    repetitionRuns: bytes.subarray(0, middle),
    definitionRuns: bytes.subarray(middle, end),
    values: unpack(packed, end, kernel),
  };
}
