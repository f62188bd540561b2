import type { DataPageHeader, DataReader, PageHeader } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { decompressPage } from "hyparquet/src/datapage.js";
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from "hyparquet/src/schema.js";
import { readVarInt } from "hyparquet/src/thrift.js";
import type { ColumnDecoder } from "hyparquet/src/types.js";
import { InputError } from "../../core/errors.ts";

/** For one column of one row group, which is decoded whole. Writers keep to about a million rows. */
const MAX_VALUES = 2 ** 25;
const MAX_UNPACKED_BYTES = 2 ** 31;
const MAX_PAGE_BYTES = 2 ** 28;
/** Writers fill out a page's last run, DuckDB to 256 values. */
const MAX_PADDING = 4096;

export interface PackedPage {
  readonly header: PageHeader;
  readonly bytes: Uint8Array;
}

export function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

/** The library allocates whatever a page's header asks for, and a few bytes can ask for gigabytes. */
export function splitPages(chunk: Uint8Array, place: string): PackedPage[] {
  const pages: PackedPage[] = [];
  let [values, bytes] = [0, 0];
  for (const reader = readerOf(chunk); reader.offset < chunk.length - 1; ) {
    const header = parquetHeader(reader);
    const { compressed_page_size: packed, uncompressed_page_size: unpacked, data_page_header_v2: second } = header;
    const count = (header.data_page_header ?? second ?? header.dictionary_page_header)?.num_values ?? 0;
    const nulls = second?.num_nulls ?? 0;
    if (![nulls, count - nulls, packed, unpacked].every((size) => size >= 0)) throw new Error("a page has no size");
    [values, bytes] = [values + count, bytes + unpacked];
    if (unpacked > MAX_PAGE_BYTES || values > MAX_VALUES || bytes > MAX_UNPACKED_BYTES) {
      throw new InputError(
        `${place} has over ${MAX_VALUES} values or 2 GiB in one row group, ` +
          "or 256 MiB in one page; write the file with smaller row groups",
      );
    }
    pages.push({ header, bytes: chunk.subarray(reader.offset, reader.offset + packed) });
    reader.offset += packed;
  }
  return pages;
}

export function unpack(bytes: Uint8Array, size: number, { codec, compressors }: ColumnDecoder): Uint8Array {
  // The library's LZ4 fails on an empty page, such as the dictionary of a column with no values.
  return size === 0 ? new Uint8Array(0) : decompressPage(bytes, size, codec, compressors);
}

/** The bits of a repetition level and of a definition level; 0 where the column stores none. */
function levelWidths({ schemaPath }: ColumnDecoder): number[] {
  return [getMaxRepetitionLevel(schemaPath), getMaxDefinitionLevel(schemaPath)].map((most) => 32 - Math.clz32(most));
}

function withLength(section: Uint8Array): Uint8Array[] {
  return [new Uint8Array(Uint32Array.of(section.length).buffer), section];
}

/** A data page of either version, uncompressed and laid out as in the first. */
export function unpackDataPage({ header, bytes }: PackedPage, decoder: ColumnDecoder): [Uint8Array, DataPageHeader] {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (first) return [unpack(bytes, size, decoder), first];
  if (!second) throw new Error("a page is of no known type");
  const middle = second.repetition_levels_byte_length;
  const end = middle + second.definition_levels_byte_length;
  if (!(middle >= 0 && middle <= end && end <= size)) throw new Error("a page's levels have no size");
  const widths = levelWidths(decoder);
  const levels = [bytes.subarray(0, middle), bytes.subarray(middle, end)].filter((_, at) => widths[at] > 0);
  const rest = bytes.subarray(end);
  const values = second.is_compressed ? unpack(rest, size - end, decoder) : rest;
  const { num_values, encoding } = second;
  return [
    Buffer.concat([...levels.flatMap(withLength), values]),
    { num_values, encoding, definition_level_encoding: "RLE", repetition_level_encoding: "RLE" },
  ];
}

/** Steps over runs as the library will, until they hold `count` values or the page ends. */
function checkRuns({ view, offset }: DataReader, width: number, count: number): void {
  const reader = { view, offset };
  for (let seen = 0; seen < count && reader.offset < view.byteLength; ) {
    const header = readVarInt(reader);
    const [packed, length] = [header & 1, header >>> 1];
    seen += packed ? 8 * length : length;
    reader.offset += packed ? Math.max(1, length * width) : Math.ceil(width / 8);
    if (seen > count + MAX_PADDING) throw new Error("a run is longer than its page");
  }
}

/** The library writes out a run of any length, which takes minutes or all memory if the length is damaged. */
export function checkRunLengths(page: Uint8Array, header: DataPageHeader, decoder: ColumnDecoder): void {
  const { num_values: count, encoding } = header;
  const { view } = readerOf(page);
  let offset = 0;
  for (const width of levelWidths(decoder).filter(Boolean)) {
    checkRuns({ view, offset: offset + 4 }, width, count);
    offset += 4 + view.getUint32(offset, true);
  }
  if (encoding !== "RLE" && !encoding.endsWith("_DICTIONARY")) return;
  if (decoder.type === "BOOLEAN") checkRuns({ view, offset: offset + 4 }, 1, count);
  else if (page[offset] > 0) checkRuns({ view, offset: offset + 1 }, page[offset], count);
}
