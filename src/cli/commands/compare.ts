import { type Command, Option } from "commander";
import { type CompareOptions, compareLearners } from "../../evaluate/compare.ts";
import { DEFAULT_FOLDS, PROTOCOL_SPLITS, type Protocol } from "../../evaluate/protocol.ts";
import { comparisonReport } from "../../evaluate/report/comparison-report.ts";
import { type Candidate, parseCandidates, shareSettings } from "../../learn/candidates.ts";
import { DEFAULT_LEARNER, learnerNames } from "../../learn/learners.ts";
import { readTrainingTable } from "../../learn/prepare.ts";
import { parseAssignments } from "../../learn/settings.ts";
import { CRITERION_NAMES } from "../../metrics/scores.ts";
import { readTable } from "../../table/read-table.ts";
import { repeated } from "../list-values.ts";
import { share, wholeNumber } from "../number-values.ts";
import { addReportFlags, checkReportOutputs, present, type ReportFlags } from "../report-flags.ts";
import { interruptibleOptions } from "../terminal.ts";
import { addFitFlags, addTableFlags, type TrainingFlags, trainingOptions } from "../training-flags.ts";

interface Flags
  extends TrainingFlags,
    ReportFlags,
    Protocol,
    Pick<CompareOptions, "repeats" | "dropRepeats" | "nested" | "criterion"> {
  learners?: string[];
  grid?: string[];
  test?: string[];
}

function candidatesOf({ learners = [DEFAULT_LEARNER], set = [], grid = [], ...flags }: Flags): Promise<Candidate[]> {
  const steps = { select: flags.select, balance: flags.balance, "kernel-pca": flags.kernelPca };
  const fixed = Object.entries({ ...steps, ...parseAssignments(set) }).filter(([, value]) => value !== undefined);
  const searched = Object.entries(parseAssignments(grid));
  const shared = Object.fromEntries([
    ...fixed.map(([name, value]) => [name, [value]]),
    ...searched.map(([name, values]) => [
      name,
      values.split(values.includes("|") ? "|" : ",").map((one) => one.trim()),
    ]),
  ]);
  return shareSettings(parseCandidates(learners.join(",")), shared);
}

async function compare(tables: string[], flags: Flags): Promise<void> {
  await checkReportOutputs(flags, [...tables, ...(flags.test ?? [])]);
  const learners = await candidatesOf(flags);
  const options = { ...flags, ...trainingOptions(flags), ...interruptibleOptions(), learners };
  // A split by time finds its column among those that training would skip.
  const read = flags.split === "time" ? readTable : readTrainingTable;
  const table = await read(tables, options);
  const test = flags.test && (await read(flags.test, options));
  const comparison = await compareLearners(table, { ...options, test });
  await present(comparison, comparisonReport(comparison), flags);
}

export default function define(command: Command): void {
  const splitHelp =
    "stratified (default) keeps copies of a row together, and random does not; file and family leave out one at a time";
  command
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .option("--learners <list>", `like "forest(trees=50),boosting"; from ${learnerNames().join(", ")}`, repeated)
    .option("--grid <name=v1,v2>", "values to try, for each learner with that setting; may be repeated", repeated)
    .option("--nested", "search the grid inside each training part, for a score that tuning cannot flatter")
    .addOption(new Option("--criterion <figure>", "what counts as best (default: mcc)").choices(CRITERION_NAMES))
    .addOption(new Option("--split <how>", splitHelp).choices(PROTOCOL_SPLITS))
    .option("--by <column>", "each row's time or group, for --split time or grouped")
    .option("--folds <count>", `default: ${DEFAULT_FOLDS}`, wholeNumber(2, 100))
    .addOption(new Option("--test-share <share>", "one split in place of folds").argParser(share).conflicts("folds"))
    .option("--test <table>", "train on every row and test on this table", repeated)
    .option("--drop-repeats", "with --test, leave out the test rows that repeat a training row")
    .option("--repeats <count>", "run everything this many times, with different seeds", wholeNumber(1, 100));
  addReportFlags(addFitFlags(addTableFlags(command))).action(compare);
}
