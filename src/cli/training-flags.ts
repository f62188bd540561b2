import { type Command, InvalidArgumentError, Option } from "commander";
import { BALANCES } from "../learn/balance.ts";
import { parseAssignments } from "../learn/settings.ts";
import type { TrainOptions } from "../learn/train.ts";

/** The values of the flags below, as commander parses them. */
export interface TrainingFlags extends Omit<TrainOptions, "settings" | "learner"> {
  learner?: string;
  set?: string[];
}

export function wholeNumber(min: number, max = 2 ** 32 - 1): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export const repeated = (value: string, before: string[] = []): string[] => [...before, value];
const listed = (value: string, before: string[] = []): string[] => [
  ...before,
  ...value.split(",").map((name) => name.trim()),
];

/** Flags that say how a table becomes training rows. */
export function addTableFlags(command: Command): Command {
  return command
    .option("--label <column>", "the column that holds the class (default: found by its name)")
    .option("--normal <label>", 'the label that means "no attack" (default: found by its name)')
    .addOption(new Option("--binary", "two classes: normal and attack").conflicts("families"))
    .option("--families", "one class for each attack family of a known data set")
    .option("--keep <columns>", "use these columns although they would be left out", listed)
    .option("--drop <columns>", "leave out these columns too", listed)
    .option("--profile <name>", "the flow profile that wrote the rows (default: recognised)");
}

export function addSeedFlags(command: Command): Command {
  return command
    .option("--seed <number>", "the same seed gives the same result (default: 1)", wholeNumber(0))
    .option("--threads <count>", "default: every core", wholeNumber(1, 1024));
}

/** Flags that say how a learner is fitted. The learner itself is each command's own flag. */
export function addFitFlags(command: Command): Command {
  command
    .option("--set <name=value>", "a setting, for each learner that has it; may be repeated", repeated)
    .option("--select <method>", "keep what this method of `weir select` chooses, like fcbf or 'fisher(count=20)'")
    .addOption(new Option("--balance <how>", "make up for rare classes").choices(BALANCES))
    .option("--kernel-pca <components>", "learn from this many kernel principal components", wholeNumber(1, 1000));
  return addSeedFlags(command);
}

export function trainingOptions(flags: TrainingFlags): TrainOptions {
  const { label, normal, binary, families, keep, drop, profile, learner, select, balance, kernelPca, seed, threads } =
    flags;
  const table = { label, normal, binary, families, keep, drop, profile };
  return { ...table, learner, settings: parseAssignments(flags.set ?? []), select, balance, kernelPca, seed, threads };
}
