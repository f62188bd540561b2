import { snappyCompressor } from "hysnappy";
import { ByteWriter, writePageHeader } from "../../parquet/internals.ts";
import type { OutputColumn } from "../row-encoder.ts";
import { appendPacked, appendRun } from "./bit-packing.ts";
import { Dictionary } from "./dictionary.ts";
import type { ColumnChunk, ColumnMetadata, Encoding, PageHeader } from "./metadata.ts";

export const PARQUET_TYPES = { text: "BYTE_ARRAY", whole: "INT64", number: "DOUBLE" } as const;

/** One column of a row group. `missing` lists the rows that have no value. */
interface Cells extends OutputColumn {
  readonly rows: number;
  readonly missing: readonly number[];
}

function missingRows(values: Float64Array): number[] {
  return [...values.keys()].filter((row) => Number.isNaN(values[row]));
}

/**
 * Writes a row group's columns as pages. The library's own column writer wants a bigint or a string for every cell and
 * takes several times as long, so only its parts are used.
 */
export class PageWriter {
  readonly out = new ByteWriter();
  private readonly compress = snappyCompressor();
  private readonly dictionary = new Dictionary();
  private readonly codes = new ByteWriter();
  private readonly levels = new ByteWriter();
  /** Where the present column starts, and how many of its bytes compression has saved. */
  private start = 0;
  private saved = 0;

  /** `plain` holds each text that is not missing, after its length in four bytes. */
  texts(cells: Cells, plain: Uint8Array): ColumnChunk {
    this.startChunk();
    this.writeDataPage(cells, "PLAIN", plain);
    return this.endChunk(cells, { encodings: ["PLAIN", "RLE"] });
  }

  /** NaN is a missing value. */
  numbers(name: string, type: "whole" | "number", values: Float64Array): ColumnChunk {
    const { dictionary, out } = this;
    const present = dictionary.fill(values);
    const cells = { name, type, rows: values.length, missing: present < values.length ? missingRows(values) : [] };
    this.startChunk();
    this.writeDictionaryPage(dictionary.takeBytes(type));
    const data_page_offset = BigInt(out.index);
    this.writeDataPage(cells, "RLE_DICTIONARY", this.packCodes(present));
    // The format asks for a least zero to be negative.
    const extremes = [dictionary.min || -0, dictionary.max];
    const [min_value, max_value] = present === 0 ? [] : type === "whole" ? extremes.map(BigInt) : extremes;
    return this.endChunk(cells, {
      encodings: ["PLAIN", "RLE", "RLE_DICTIONARY"],
      dictionary_page_offset: BigInt(this.start),
      data_page_offset,
      statistics: { min_value, max_value, null_count: BigInt(cells.missing.length) },
    });
  }

  private startChunk(): void {
    this.start = this.out.index;
    this.saved = 0;
  }

  private endChunk({ name, type, rows, missing }: Cells, details: Partial<ColumnMetadata>): ColumnChunk {
    const size = this.out.index - this.start;
    const meta_data: ColumnMetadata = {
      type: PARQUET_TYPES[type],
      path_in_schema: [name],
      codec: "SNAPPY",
      encodings: [],
      num_values: BigInt(rows),
      total_compressed_size: BigInt(size),
      total_uncompressed_size: BigInt(size + this.saved),
      data_page_offset: BigInt(this.start),
      statistics: { null_count: BigInt(missing.length) },
      ...details,
    };
    return { file_offset: BigInt(this.start), meta_data };
  }

  private packCodes(count: number): Uint8Array {
    const { codes, dictionary } = this;
    const bits = 32 - Math.clz32(Math.max(1, dictionary.size - 1));
    codes.index = 0;
    codes.appendUint8(bits);
    if (dictionary.size === 1) appendRun(codes, 0, count);
    else appendPacked(codes, dictionary.codes.subarray(0, count), bits);
    return codes.getBytes();
  }

  /** A bit for each row, set where it has a value. */
  private packLevels({ rows, missing }: Cells): Uint8Array {
    const { levels } = this;
    levels.index = 0;
    if (missing.length === 0) {
      appendRun(levels, 1, rows);
    } else {
      const present = new Uint16Array(rows).fill(1);
      for (const row of missing) present[row] = 0;
      appendPacked(levels, present, 1);
    }
    return levels.getBytes();
  }

  private writeDictionaryPage(plain: Uint8Array): void {
    const dictionary_page_header = { num_values: this.dictionary.size, encoding: "PLAIN" } as const;
    this.writePage({ type: "DICTIONARY_PAGE", dictionary_page_header }, new Uint8Array(), plain);
  }

  private writeDataPage(cells: Cells, encoding: Encoding, plain: Uint8Array): void {
    const levels = this.packLevels(cells);
    const data_page_header_v2 = {
      num_values: cells.rows,
      num_rows: cells.rows,
      num_nulls: cells.missing.length,
      encoding,
      definition_levels_byte_length: levels.length,
      repetition_levels_byte_length: 0,
      is_compressed: true,
    };
    this.writePage({ type: "DATA_PAGE_V2", data_page_header_v2 }, levels, plain);
  }

  private writePage(header: Omit<PageHeader, `${string}_page_size`>, levels: Uint8Array, plain: Uint8Array): void {
    const stored = this.compress(plain);
    writePageHeader(this.out, {
      ...header,
      uncompressed_page_size: levels.length + plain.length,
      compressed_page_size: levels.length + stored.length,
    });
    this.out.appendBytes(levels);
    this.out.appendBytes(stored);
    this.saved += plain.length - stored.length;
  }
}
