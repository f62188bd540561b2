import type { ReadRecordsOptions } from "./read-options.ts";
import type { FlowRecord } from "./records/flow-record.ts";
import type { RecordsSummary } from "./records/record-outlet.ts";
import { RecordOutlet } from "./records/record-outlet.ts";
import { readFiles } from "./sources/read-sources.ts";

/** Calls `onRecord` with each record of flow logs or captures of exports, as written. The record is one reused object. */
export async function readRecords(
  inputs: readonly string[],
  onRecord: (record: FlowRecord) => void,
  options: ReadRecordsOptions = {},
): Promise<RecordsSummary> {
  const outlet = new RecordOutlet(onRecord);
  await readFiles(inputs, { outlet: () => outlet }, { ...options, wanted: ["flows"] });
  return outlet.summary;
}
