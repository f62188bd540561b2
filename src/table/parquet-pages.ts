import type { AsyncBuffer, ColumnMetaData, RowGroup } from "hyparquet";
import { parquetHeader } from "hyparquet/src/column.js";
import { InputError } from "../core/errors.ts";

/** For one column of one row group, which the library decodes whole. Writers keep to about a million rows. */
const MAX_VALUES = 2 ** 25;
const MAX_UNPACKED_BYTES = 2 ** 31;
const MAX_PAGE_BYTES = 2 ** 28;

async function isWithinLimits(file: AsyncBuffer, chunk: ColumnMetaData): Promise<boolean> {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  const end = start + Number(chunk.total_compressed_size);
  if (!(start >= 0 && start <= end && end <= file.byteLength)) throw new Error("a column lies outside the file");
  const reader = { view: new DataView(await file.slice(start, end)), offset: 0 };
  let [values, bytes] = [0, 0];
  while (reader.offset < reader.view.byteLength - 1) {
    const page = parquetHeader(reader);
    const count = (page.data_page_header ?? page.data_page_header_v2 ?? page.dictionary_page_header)?.num_values ?? 0;
    const nulls = page.data_page_header_v2?.num_nulls ?? 0;
    const sizes = [nulls, count - nulls, page.compressed_page_size, page.uncompressed_page_size];
    if (!sizes.every((size) => size >= 0)) throw new Error("a page has no size");
    if (page.uncompressed_page_size > MAX_PAGE_BYTES) return false;
    reader.offset += page.compressed_page_size;
    values += count;
    bytes += page.uncompressed_page_size;
  }
  return values <= MAX_VALUES && bytes <= MAX_UNPACKED_BYTES;
}

/** The library allocates whatever a page's header asks for, and a few bytes can ask for gigabytes. */
export async function checkPages(file: AsyncBuffer, group: RowGroup, columns: readonly string[], source: string) {
  const wanted = new Set(columns);
  for (const { meta_data: chunk } of group.columns) {
    if (!chunk || !wanted.has(chunk.path_in_schema[0]) || (await isWithinLimits(file, chunk))) continue;
    throw new InputError(
      `${source}: column "${chunk.path_in_schema[0]}" has over ${MAX_VALUES} values or 2 GiB in one row group, ` +
        "or 256 MiB in one page; write the file with smaller row groups",
    );
  }
}
