import { type Command, Option } from "commander";
import { jsonLine } from "../../core/json-line.ts";
import { readTrainingTable } from "../../learn/prepare.ts";
import { SELECTION_METHODS } from "../../learn/selection/methods.ts";
import { selectColumns } from "../../learn/selection/select-columns.ts";
import { repeated } from "../list-values.ts";
import { interruptibleOptions, printResult } from "../terminal.ts";
import { addSeedFlags, addTableFlags, type TrainingFlags, trainingOptions } from "../training-flags.ts";
import { formatSelection, formatSelectionSettings } from "../views/selection.ts";

interface Flags extends TrainingFlags {
  method: string;
  json?: boolean;
}

async function select(tables: string[], flags: Flags): Promise<void> {
  const options = { ...trainingOptions(flags), ...interruptibleOptions(), method: flags.method };
  const selection = await selectColumns(await readTrainingTable(tables, options), options);
  printResult(flags.json ? jsonLine(selection) : formatSelection(selection));
}

export default function define(command: Command): void {
  command
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .addOption(new Option("--method <name>", "how to choose").choices(SELECTION_METHODS).makeOptionMandatory())
    .option("--set <name=value>", "a setting of the method; may be repeated", repeated);
  addSeedFlags(addTableFlags(command))
    .option("--json", "print the ranking and curves as JSON")
    .addHelpText("after", formatSelectionSettings)
    .action(select);
}
