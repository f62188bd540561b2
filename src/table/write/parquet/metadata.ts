import type { writeMetadata, writePageHeader } from "../../parquet/internals.ts";

/** Parquet's structures as the writer takes them. It does not export them, and the reader's may be a version ahead. */
type FileMetadata = Parameters<typeof writeMetadata>[1];
export type SchemaElement = FileMetadata["schema"][number];
export type RowGroup = FileMetadata["row_groups"][number];
export type ColumnChunk = RowGroup["columns"][number];
export type ColumnMetadata = NonNullable<ColumnChunk["meta_data"]>;
export type Encoding = ColumnMetadata["encodings"][number];
export type PageHeader = Parameters<typeof writePageHeader>[1];
