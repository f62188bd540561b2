// Decodes Parquet's metadata and pages. src/table/parquet/kernel.ts describes the functions.

export { gatherWords } from "./gather";
export { decodeRuns } from "./parquet/runs";
export { openList, readStruct } from "./parquet/thrift";
export {
  gatherDoubles,
  narrow,
  packTexts,
  placeAmongGaps,
  widenFloats,
  widenIntegers,
  widenTimes,
} from "./parquet/values";
