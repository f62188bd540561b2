export { FlowRecord, type RecordFormat, type RecordSide } from "./flow-record.ts";
export { type ReadRecordsOptions, readRecords } from "./read-records.ts";
export type { RecordsSummary } from "./record-outlet.ts";
