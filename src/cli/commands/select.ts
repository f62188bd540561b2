import { type Command, Option } from "commander";
import { SELECTION_METHODS, SELECTION_PARAMETERS } from "../../learn/selection/methods.ts";
import { type ColumnSelection, selectColumns } from "../../learn/selection/select-columns.ts";
import { skipIdentifiers } from "../../table/left-out.ts";
import { readTable } from "../../table/read-table.ts";
import { formatColumns, interruptibleOptions, printResult } from "../terminal.ts";
import { addTableFlags, repeated, type TrainingFlags, trainingOptions, wholeNumber } from "../training-flags.ts";

const SCORE_NAMES = {
  fisher: "Fisher score",
  "fisher-fcbf": "Fisher score",
  fcbf: "Uncertainty",
  forest: "Importance",
  boosting: "Importance",
};

const percent = (share?: number): string =>
  share === undefined || Number.isNaN(share) ? "" : `${(100 * share).toFixed(2)}%`;

function verdict({ selected, redundant, columns }: ColumnSelection, feature: number): string {
  const cover = redundant?.find((dropped) => dropped.feature === feature);
  return selected.includes(feature) ? "yes" : cover ? `no, covered by ${columns[cover.coveredBy]}` : "no";
}

function describe(selection: ColumnSelection): string {
  const { method, columns, ranking, scores, curve, selected } = selection;
  const trialHeadings = curve.length > 0 ? ["Accuracy", "Informedness"] : [];
  const rows = ranking.map((feature, at) => {
    const point = curve.find(({ features }) => features === at + 1);
    const trial = curve.length > 0 ? [percent(point?.accuracy), percent(point?.informedness)] : [];
    return [`${at + 1}`, columns[feature], scores[feature].toFixed(4), ...trial, verdict(selection, feature)];
  });
  return [
    formatColumns([["Rank", "Column", SCORE_NAMES[method], ...trialHeadings, "Kept"], ...rows]),
    `\nKept ${selected.length} of ${columns.length} columns.`,
    ...(curve.length > 0 ? ["A line's percentages are for its column and all above it, on validation rows."] : []),
  ].join("\n");
}

function settingsHelp(): string {
  const lines = SELECTION_METHODS.flatMap((method) =>
    Object.entries(SELECTION_PARAMETERS[method]).map(([name, { help, default: value }], at) => [
      at === 0 ? method : "",
      `${name}=${value}`,
      help,
    ]),
  );
  return `\n${formatColumns([["Method", "Setting", ""], ...lines])}`;
}

export default function define(command: Command): void {
  command
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .addOption(new Option("--method <name>", "how to choose").choices(SELECTION_METHODS).makeOptionMandatory())
    .option("--set <name=value>", "a setting of the method; may be repeated", repeated);
  addTableFlags(command)
    .option("--seed <number>", "the same seed gives the same result (default: 1)", wholeNumber(0))
    .option("--threads <count>", "default: every core", wholeNumber(1, 1024))
    .option("--json", "print the ranking and curves as JSON")
    .addHelpText("after", settingsHelp)
    .action(async (paths: string[], flags: TrainingFlags & { method: string; json?: boolean }) => {
      const options = { ...trainingOptions(flags), ...interruptibleOptions(), method: flags.method };
      const skip = skipIdentifiers([options.label, ...(options.keep ?? [])]);
      const selection = await selectColumns(await readTable(paths, { ...options, skip }), options);
      printResult(flags.json ? JSON.stringify(selection) : describe(selection));
    });
}
