import type { DataReader, Encoding, PageHeader } from "hyparquet";
import { InputError } from "../../core/errors.ts";
import { type ColumnDecoder, decompressPage, parquetHeader } from "./internals.ts";
import { requireWholeStruct } from "./thrift.ts";

/** For one column of one row group, which is decoded whole. Writers keep to about a million rows. */
const MAX_VALUES = 2 ** 25;
const MAX_UNPACKED_BYTES = 2 ** 31;
const MAX_PAGE_BYTES = 2 ** 28;

export interface PackedPage {
  readonly header: PageHeader;
  /** Of its values, the missing ones included. */
  readonly count: number;
  readonly bytes: Uint8Array;
}

/** A data page of either version, uncompressed. */
export interface DataPage {
  readonly count: number;
  readonly encoding: Encoding;
  /** The runs of repetition levels and of definition levels. */
  readonly levels: readonly Uint8Array[];
  readonly values: Uint8Array;
}

function readerOf(bytes: Uint8Array): DataReader {
  return { view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 };
}

/** The library allocates whatever a page's header asks for, and a few bytes can ask for gigabytes. */
export function splitPages(chunk: Uint8Array, place: string): PackedPage[] {
  const pages: PackedPage[] = [];
  let [values, bytes] = [0, 0];
  for (const reader = readerOf(chunk); reader.offset < chunk.length - 1; ) {
    requireWholeStruct(reader);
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
    pages.push({ header, count, bytes: chunk.subarray(reader.offset, reader.offset + packed) });
    reader.offset += packed;
  }
  return pages;
}

export function unpack(bytes: Uint8Array, size: number, { codec, compressors }: ColumnDecoder): Uint8Array {
  // The library's LZ4 fails on an empty page, such as the dictionary of a column with no values.
  return size === 0 ? new Uint8Array(0) : decompressPage(bytes, size, codec, compressors);
}

/** The length that stands before some runs takes this many bytes. */
export const LENGTH_BYTES = 4;

/** `highestLevels` has the highest repetition and definition level. Where that is 0, a page stores none. */
export function unpackDataPage(
  { header, count, bytes }: PackedPage,
  highestLevels: readonly number[],
  decoder: ColumnDecoder,
): DataPage {
  const { data_page_header: first, data_page_header_v2: second, uncompressed_page_size: size } = header;
  if (first) {
    const page = unpack(bytes, size, decoder);
    let end = 0;
    const levels = highestLevels.map((highest) => {
      const start = highest > 0 ? end + LENGTH_BYTES : end;
      if (highest > 0) end = start + readerOf(page).view.getUint32(end, true);
      return page.subarray(start, end);
    });
    return { count, encoding: first.encoding, levels, values: page.subarray(end) };
  }
  if (!second) throw new Error("a page is of no known type");
  const middle = second.repetition_levels_byte_length;
  const end = middle + second.definition_levels_byte_length;
  if (!(middle >= 0 && middle <= end && end <= size)) throw new Error("a page's levels have no size");
  const rest = bytes.subarray(end);
  const values = second.is_compressed ? unpack(rest, size - end, decoder) : rest;
  return { count, encoding: second.encoding, levels: [bytes.subarray(0, middle), bytes.subarray(middle, end)], values };
}
