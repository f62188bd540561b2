import type { Command } from "commander";
import { formatCount } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import { printable } from "../../core/printable.ts";
import { DEFAULT_LEARNER, learnerNames, loadLearner } from "../../learn/learners.ts";
import { trainFiles } from "../../learn/train.ts";
import { describeModel, describeThreshold } from "../../model/describe-model.ts";
import { saveModel } from "../../model/model-file.ts";
import { checkOutput } from "../check-output.ts";
import { interruptibleOptions, printResult } from "../terminal.ts";
import { addTimeoutFlags } from "../timeout-flags.ts";
import { addFitFlags, addTableFlags, type TrainingFlags, trainingOptions } from "../training-flags.ts";

interface Flags extends TrainingFlags {
  output: string;
  json?: boolean;
}

async function train(tables: string[], flags: Flags): Promise<void> {
  await checkOutput(flags.output, tables);
  const model = await trainFiles(tables, { ...trainingOptions(flags), ...interruptibleOptions() });
  await saveModel(model, flags.output);
  const { learner, rows } = model.provenance;
  const size = `${formatCount(rows)} rows, ${model.columns.length} columns and ${model.classes.length} classes`;
  const label = model.labelling ? ` of "${model.labelling.column}"` : "";
  const threshold = model.threshold ? ` It flags ${describeThreshold(model.threshold)}.` : "";
  printResult(
    flags.json
      ? jsonLine({ output: flags.output, ...describeModel(model) })
      : printable(`Wrote ${flags.output}: ${learner} on ${size}${label}.${threshold}`),
  );
}

async function learnerHelp(): Promise<string> {
  const { formatLearners } = await import("../views/learners.ts");
  return `\n${formatLearners(await Promise.all(learnerNames().map(loadLearner)))}`;
}

export default async function define(command: Command): Promise<void> {
  // Commander's help cannot wait for a promise, and loading every learner would slow each run.
  const wantsHelp = process.argv.some((argument) => ["help", "--help", "-h"].includes(argument));
  const helpText = wantsHelp ? await learnerHelp() : "";
  command
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .requiredOption("-o, --output <model>", "the model file to write")
    .option("--learner <name>", `${learnerNames().join(", ")} (default: ${DEFAULT_LEARNER})`);
  addTimeoutFlags(addFitFlags(addTableFlags(command)), ", as given to weir flows")
    .option("--json", "print JSON")
    .addHelpText("after", helpText)
    .action(train);
}
