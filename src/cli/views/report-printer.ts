import { isPresent } from "../../input/live/present.ts";
import { toEveLine } from "../../respond/eve.ts";
import type { IncidentReport } from "../../respond/report.ts";
import { printResult } from "../terminal.ts";
import { IncidentTable } from "./incidents.ts";

const FLUSH_MS = 1000;

/** Prints reports as EVE records or as a table. `flush` prints the finished incidents that the table holds back. */
export function reportPrinter(
  json = false,
  { live = true, mayBeRecording = false } = {},
): { onReport(report: IncidentReport): void; flush(): void } {
  const table = new IncidentTable(printResult, process.stdout.columns);
  // A followed log or a collector has no end of input at which to print the incidents of earlier traffic.
  if (live && !mayBeRecording) setInterval(() => table.flush(), FLUSH_MS).unref();
  return {
    onReport: (report) =>
      json ? printResult(toEveLine(report)) : table.add(report, live && isPresent(report.incident.end)),
    flush: () => table.flush(),
  };
}
