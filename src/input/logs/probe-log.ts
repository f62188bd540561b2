import { MESSAGE_TYPES } from "../messages/message.ts";
import { RecordOutlet } from "../records/record-outlet.ts";
import { LogParser } from "./log-parser.ts";

const STEP_BYTES = 1024;

/**
 * What the log that starts with `head` gives, which is nothing if it is no log that Weir reads, and when its first entry
 * is. Throws for one that lacks a column that is needed.
 */
export function probeLog(name: string, head: Uint8Array, whole: boolean) {
  let start: number | undefined;
  const outlet = new RecordOutlet(
    (record) => (start ??= record.start),
    (message) => (start ??= message.time),
    ["flows", ...MESSAGE_TYPES],
  );
  const parser = new LogParser(name, outlet);
  for (let at = 0; at < head.length && start === undefined; at += STEP_BYTES)
    parser.push(head.subarray(at, at + STEP_BYTES));
  if (whole && start === undefined) parser.endLine();
  const formats = [...parser.formats];
  const isServerLog = formats.every((format) => format.isServerLog);
  return { gives: formats.flatMap(({ gives }) => gives), isServerLog, isForeign: parser.isForeign, start };
}
