import type { Command } from "commander";
import { predictFiles, predictionTable } from "../../learn/apply.ts";
import { loadModel } from "../../model/model-file.ts";
import { writeTable } from "../../table/write/write-table.ts";
import { checkOutput } from "../check-output.ts";
import { terminalOptions } from "../terminal.ts";

interface Flags {
  output?: string;
  probabilities?: boolean;
  json?: boolean;
}

export default function define(command: Command): void {
  command
    .argument("<model>", "a model file that `weir train` wrote")
    .argument("<table...>", "tables or folders of them, read as one")
    .option("-o, --output <file>", "CSV, JSON Lines or Parquet, by its ending (default: CSV on standard output)")
    .option("--probabilities", "add a column for each class")
    .option("--json", "print JSON Lines")
    .action(async (modelPath: string, tables: string[], { output, probabilities, json }: Flags) => {
      if (output !== undefined && output !== "-") await checkOutput(output, [modelPath, ...tables]);
      const predictions = await predictFiles(await loadModel(modelPath), tables, terminalOptions());
      await writeTable(predictionTable(predictions, probabilities), { output, format: json ? "jsonl" : undefined });
    });
}
