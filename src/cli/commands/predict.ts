import type { Command } from "commander";
import { type ApplyOptions, predictFiles, predictionTable } from "../../learn/apply.ts";
import { loadModel } from "../../model/model-file.ts";
import { writeTable } from "../../table/write/write-table.ts";
import { checkOutput } from "../check-output.ts";
import { commaList } from "../list-values.ts";
import { terminalOptions } from "../terminal.ts";
import { addProfileFlag } from "../training-flags.ts";

interface Flags extends ApplyOptions {
  output?: string;
  probabilities?: boolean;
  attackScore?: boolean;
  json?: boolean;
}

async function predict(modelPath: string, tables: string[], flags: Flags): Promise<void> {
  const { output, probabilities, attackScore, json } = flags;
  if (output !== undefined && output !== "-") await checkOutput(output, [modelPath, ...tables]);
  const predictions = await predictFiles(await loadModel(modelPath), tables, { ...flags, ...terminalOptions() });
  await writeTable(predictionTable(predictions, probabilities, attackScore), {
    output,
    format: json ? "jsonl" : undefined,
  });
}

export default function define(command: Command): void {
  command
    .argument("<model>", "a model file that `weir train` wrote")
    .argument("<table...>", "tables or folders of them, read as one")
    .option("-o, --output <file>", "CSV, JSON Lines or Parquet, by its ending (default: CSV on standard output)")
    .option("--probabilities", "add a column for each class")
    .option("--attack-score", "add the column attack_score, higher for likelier attacks")
    .option("--keep <columns>", "copy these columns of the table into the output", commaList);
  addProfileFlag(command).option("--json", "print JSON Lines").action(predict);
}
