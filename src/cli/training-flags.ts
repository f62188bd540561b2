import { type Command, InvalidArgumentError, Option } from "commander";
import { BALANCES } from "../learn/balance.ts";
import { parseAssignments } from "../learn/settings.ts";
import type { TrainOptions } from "../learn/train.ts";
import { LABEL_SOURCES, type LabelRules } from "../table/label-rules.ts";
import { commaList, repeated } from "./list-values.ts";
import { share, wholeNumber } from "./number-values.ts";

/** The values of the flags below, as commander parses them. */
export interface TrainingFlags extends Omit<TrainOptions, "settings" | "learner"> {
  learner?: string;
  set?: string[];
}

function merged(text: string, before: LabelRules["merge"] = {}): LabelRules["merge"] {
  const [, name, members] = /^\s*([^=]*[^=\s])\s*=(.*\S.*)$/.exec(text) ?? [];
  if (name === undefined)
    throw new InvalidArgumentError("Write the new label and those that it replaces, like DoS=Hulk,slow*.");
  return { ...before, [name]: commaList(members, Object.hasOwn(before, name) ? [...before[name]] : []) };
}

/** Flags that say where a table's labels are and what becomes of them. */
export function addLabelFlags(command: Command, usualColumn = "found by its name"): Command {
  const from = new Option("--label-from <name>", "take each row's label from its file's or folder's name");
  return command
    .option("--label <column>", `the column that holds the class (default: ${usualColumn})`)
    .addOption(from.choices(LABEL_SOURCES).conflicts("label"))
    .option("--normal <label>", 'a label that means "no attack", besides the usual names; may be repeated', repeated)
    .option(
      "--attack <label>",
      "a label that is an attack although it would count as normal; may be repeated",
      repeated,
    )
    .option("--merge <new=a,b>", "give several labels one name; may be repeated. In any label, * is any text", merged)
    .option("--drop-label <label>", "leave out the rows with this label; may be repeated", repeated)
    .option("--skip-unlabelled", "leave out the rows with no label");
}

export function addProfileFlag(command: Command): Command {
  return command.option("--profile <name>", "the flow profile that wrote the rows (default: recognised)");
}

/** Flags that say how a table becomes training rows. */
export function addTableFlags(command: Command): Command {
  return addProfileFlag(addLabelFlags(command))
    .addOption(new Option("--binary", "two classes: normal and attack").conflicts("families"))
    .option("--families", "one class for each attack family of a known data set")
    .option("--keep <columns>", "use these columns although they would be left out", commaList)
    .option("--drop <columns>", "leave out these columns too", commaList);
}

export function addThreadsFlag(command: Command): Command {
  return command.option("--threads <count>", "default: every core", wholeNumber(1, 1024));
}

export function addSeedFlags(command: Command): Command {
  return addThreadsFlag(
    command.option("--seed <number>", "the same seed gives the same result (default: 1)", wholeNumber(0)),
  );
}

/** Flags that say how a learner is fitted. The learner itself is each command's own flag. */
export function addFitFlags(command: Command): Command {
  command
    .option("--set <name=value>", "a setting, for each learner that has it; may be repeated", repeated)
    .option("--select <method>", "keep what this method of `weir select` chooses, like fcbf or 'fisher(count=20)'")
    .addOption(new Option("--balance <how>", "make up for rare classes").choices(BALANCES))
    .option("--kernel-pca <components>", "learn from this many kernel principal components", wholeNumber(1, 1000))
    .option("--false-alarm-rate <rate>", "fit a threshold that flags this share of normal rows, like 1%", share);
  return addSeedFlags(command);
}

export function trainingOptions({ set = [], ...flags }: TrainingFlags): TrainOptions {
  return { ...flags, settings: parseAssignments(set) };
}
