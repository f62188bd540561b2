import type { Command } from "commander";
import { DEFAULT_LEARNER, learnerNames } from "../../learn/learners.ts";
import { trainModel } from "../../learn/train.ts";
import { saveModel } from "../../model/model-file.ts";
import { readTable } from "../../table/read-table.ts";
import { interruptibleOptions } from "../terminal.ts";
import { addFitFlags, addTableFlags, type TrainingFlags, trainingOptions } from "../training-flags.ts";

export default function define(command: Command): void {
  command
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .requiredOption("-o, --output <model>", "the model file to write")
    .option("--learner <name>", `${learnerNames().join(", ")} (default: ${DEFAULT_LEARNER})`);
  addFitFlags(addTableFlags(command)).action(async (paths: string[], flags: TrainingFlags & { output: string }) => {
    const options = { ...trainingOptions(flags), ...interruptibleOptions() };
    await saveModel(await trainModel(await readTable(paths, options), options), flags.output);
  });
}
