import { type Command, InvalidArgumentError } from "commander";
import { jsonLine } from "../core/json-line.ts";
import type { Report } from "../evaluate/report/report.ts";
import { writeReport } from "../evaluate/report/write-report.ts";
import { printNotice, printResult } from "./terminal.ts";
import { formatReport } from "./views/report.ts";

export interface ReportFlags {
  json?: boolean;
  report?: string;
}

/** Reads `0.2` or `20%`. */
export function share(text: string): number {
  const value = text.endsWith("%") ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError("It must lie between 0 and 1, like 0.2 or 20%.");
}

export function addReportFlags(command: Command): Command {
  return command.option("--report <file.html>", "also write a page with plots").option("--json", "print JSON");
}

/** Prints `result` as JSON or `report` as text, and writes the page if one was asked for. */
export async function present(result: object, report: Report, flags: ReportFlags): Promise<void> {
  // The page comes first, since a closed pipe ends the command; the figures are printed even if it fails.
  try {
    if (flags.report === undefined) return;
    await writeReport(report, flags.report);
    printNotice(`Wrote ${flags.report}.`);
  } finally {
    printResult(flags.json ? jsonLine(result) : formatReport(report));
  }
}
