import { ByteWriter, writeMetadata } from "../../parquet/internals.ts";
import { distinctNames, type EncodedRows, type Envelope, type OutputColumn, type RowCodec } from "../row-encoder.ts";
import { ParquetEncoder } from "./encoder.ts";
import type { ColumnChunk, RowGroup, SchemaElement } from "./metadata.ts";
import { PARQUET_TYPES } from "./pages.ts";

const MAGIC = Buffer.from("PAR1");

function schemaOf(columns: readonly OutputColumn[]): SchemaElement[] {
  const leaves = distinctNames(columns).map(
    (name, at): SchemaElement => ({
      name,
      type: PARQUET_TYPES[columns[at].type],
      converted_type: columns[at].type === "text" ? "UTF8" : undefined,
      repetition_type: "OPTIONAL",
    }),
  );
  return [{ name: "root", num_children: leaves.length }, ...leaves];
}

function moveChunk({ file_offset, meta_data }: ColumnChunk, distance: bigint): ColumnChunk {
  const dictionary = meta_data?.dictionary_page_offset;
  return {
    file_offset: file_offset + distance,
    meta_data: meta_data && {
      ...meta_data,
      data_page_offset: meta_data.data_page_offset + distance,
      dictionary_page_offset: dictionary === undefined ? undefined : dictionary + distance,
    },
  };
}

/** The footer lists where each column of each row group is. */
class ParquetEnvelope implements Envelope {
  readonly header = MAGIC;
  private readonly groups: RowGroup[] = [];
  private offset = BigInt(MAGIC.length);

  constructor(private readonly schema: SchemaElement[]) {}

  note({ bytes, groups = [] }: EncodedRows): void {
    for (const group of groups) {
      this.groups.push({ ...group, columns: group.columns.map((chunk) => moveChunk(chunk, this.offset)) });
    }
    this.offset += BigInt(bytes.length);
  }

  footer(): Uint8Array {
    const { schema, groups } = this;
    const out = new ByteWriter();
    const num_rows = groups.reduce((sum, group) => sum + group.num_rows, 0n);
    writeMetadata(out, { version: 2, created_by: "weir", schema, num_rows, row_groups: groups, metadata_length: 0 });
    out.appendBytes(MAGIC);
    return out.getBytes();
  }
}

export const PARQUET: RowCodec = {
  encoder: (columns) => new ParquetEncoder(columns),
  envelope: (columns) => new ParquetEnvelope(schemaOf(columns)),
};
