import { realpath, stat } from "node:fs/promises";
import { dirname, resolve, sep } from "node:path";
import type { Command } from "commander";
import { InputError } from "../core/errors.ts";
import { jsonLine } from "../core/json-line.ts";
import type { Report } from "../evaluate/report/report.ts";
import { exportReport, writeReport } from "../evaluate/report/write-report.ts";
import { checkOutput } from "./check-output.ts";
import { printNotice, printResult } from "./terminal.ts";
import { formatReport } from "./views/report.ts";

export interface ReportFlags {
  json?: boolean;
  report?: string;
  export?: string;
}

export function addReportFlags(command: Command, jsonHelp = "print JSON"): Command {
  return command
    .option("--report <file.html>", "also write a page with plots")
    .option("--export <folder>", "also write each table as CSV and LaTeX, and each plot as SVG")
    .option("--json", jsonHelp);
}

/** The exported tables must not be read back as data by the next run. */
async function checkFolder(folder: string, inputs: readonly string[]): Promise<void> {
  const existing = await stat(folder).catch(() => undefined);
  if (existing && !existing.isDirectory()) throw new InputError(`${folder} is a file; give --export a folder`);
  if (!existing) await checkOutput(folder, []);
  const inside = existing ? await realpath(folder) : await realpath(dirname(resolve(folder)));
  for (const input of inputs) {
    if (!`${inside}${sep}`.startsWith(`${await realpath(input).catch(() => input)}${sep}`)) continue;
    throw new InputError(`${folder} is within the input ${input}; give --export another folder`);
  }
}

export async function checkReportOutputs(flags: ReportFlags, inputs: readonly string[]): Promise<void> {
  if (flags.report !== undefined) await checkOutput(flags.report, inputs);
  if (flags.export !== undefined) await checkFolder(flags.export, inputs);
}

export async function writeReportFiles(report: Report, { report: page, export: folder }: ReportFlags): Promise<void> {
  if (page !== undefined) {
    await writeReport(report, page);
    printNotice(`Wrote ${page}.`);
  }
  if (folder !== undefined) printNotice(`Wrote ${(await exportReport(report, folder)).length} files in ${folder}.`);
}

/** Prints `result` as JSON or `report` as text, and writes the files that were asked for. */
export async function present(result: object, report: Report, flags: ReportFlags): Promise<void> {
  // The files come first, since a closed pipe ends the command; the figures are printed even if they fail.
  try {
    await writeReportFiles(report, flags);
  } finally {
    printResult(flags.json ? jsonLine(result) : formatReport(report));
  }
}
