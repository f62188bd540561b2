export type { RecordSink, RecordSinkOptions } from "./record-sink.ts";
export { RecordWindows } from "./record-windows.ts";
