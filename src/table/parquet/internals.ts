/**
 * Everything that Weir takes from inside its Parquet libraries, which promise nothing about these modules. So
 * package.json names their exact versions; check this list before raising one. Their public functions make an object of
 * every row or an array element of every value, and set no bound on what a damaged page may ask for.
 * parquet-wasm 0.8 is no way out: it takes 15 MB, and two to eight times as long.
 */
export { assembleColumn } from "hyparquet/src/assemble.js";
export { CompressionCodecs, Encodings } from "hyparquet/src/constants.js";
export { convert, DEFAULT_PARSERS } from "hyparquet/src/convert.js";
export { decompressPage, readDataPage } from "hyparquet/src/datapage.js";
export { getMaxDefinitionLevel, getMaxRepetitionLevel, isFlatColumn } from "hyparquet/src/schema.js";
export type { AsyncPages, ColumnDecoder } from "hyparquet/src/types.js";
export { ByteWriter } from "hyparquet-writer/src/bytewriter.js";
export { writePageHeader } from "hyparquet-writer/src/datapage.js";
export { writeMetadata } from "hyparquet-writer/src/metadata.js";
