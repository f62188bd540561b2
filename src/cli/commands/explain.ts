import type { Command } from "commander";
import { DEFAULT_ORDERS, type ExplainOptions, explainModel, explanationTable } from "../../evaluate/explain.ts";
import { explanationReport } from "../../evaluate/report/explanation-report.ts";
import { readTableFor } from "../../learn/apply.ts";
import { loadModel } from "../../model/model-file.ts";
import { writeTable } from "../../table/write/write-table.ts";
import { checkOutput } from "../check-output.ts";
import { commaList } from "../list-values.ts";
import { wholeNumber } from "../number-values.ts";
import { addReportFlags, checkReportOutputs, type ReportFlags, writeReportFiles } from "../report-flags.ts";
import { printNotice, terminalOptions } from "../terminal.ts";
import { addProfileFlag, addThreadsFlag } from "../training-flags.ts";

interface Flags extends ExplainOptions, ReportFlags {
  output?: string;
}

async function explain(modelPath: string, tables: string[], flags: Flags): Promise<void> {
  const { output, json, report, export: folder } = flags;
  if (output !== undefined && output !== "-") await checkOutput(output, [modelPath, ...tables]);
  await checkReportOutputs(flags, [modelPath, ...tables]);
  const options = { ...flags, ...terminalOptions() };
  const model = await loadModel(modelPath);
  const explanation = await explainModel(model, await readTableFor(model, tables, options), options);
  printNotice(
    `Explained by ${explanation.method}. A row's base and contributions add up to its class's ${explanation.unit}.`,
  );
  if ((report ?? folder) !== undefined) await writeReportFiles(explanationReport(explanation), flags);
  await writeTable(explanationTable(explanation), { output, format: json ? "jsonl" : undefined });
}

export default function define(command: Command): void {
  const ordersHelp = `orders of the columns to average over, where there is no exact method (default: ${DEFAULT_ORDERS})`;
  command
    .argument("<model>", "a model file that `weir train` wrote")
    .argument("<table...>", "tables or folders of them, read as one")
    .option("-o, --output <file>", "CSV, JSON Lines or Parquet, by its ending (default: CSV on standard output)")
    .option("--class <name>", "the class to explain (default: the attack class of two, or else each row's prediction)")
    .option("--rows <count>", "explain only a random sample of this many rows", wholeNumber(1))
    .option("--orders <count>", ordersHelp, wholeNumber(1, 10_000))
    .option("--keep <columns>", "copy these columns of the table into the output", commaList);
  addReportFlags(addThreadsFlag(addProfileFlag(command)), "print JSON Lines").action(explain);
}
