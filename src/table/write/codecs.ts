import type { RowCodec } from "./row-encoder.ts";
import { CSV, JSON_LINES } from "./text-formats.ts";

export type RowFormat = "csv" | "jsonl" | "parquet";

/** Parquet's library is loaded only when it is needed. */
export async function loadCodec(format: RowFormat): Promise<RowCodec> {
  if (format === "parquet") return (await import("./parquet/codec.ts")).PARQUET;
  return format === "csv" ? CSV : JSON_LINES;
}
