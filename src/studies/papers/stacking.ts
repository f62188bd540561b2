import type { FeatureChooser } from "../../evaluate/compare.ts";
import { rankImportances } from "../../evaluate/evaluate-model.ts";
import { entryCurves } from "../../evaluate/report/comparison-report.ts";
import { curvePlots, importancePlots } from "../../evaluate/report/parts.ts";
import type { ReportPart } from "../../evaluate/report/report.ts";
import { selectFeatures } from "../../learn/selection/select.ts";
import type { ColumnSelection } from "../../learn/selection/select-columns.ts";
import type { GivenSettings } from "../../learn/settings.ts";
import { withUsualGrid } from "../../learn/stacking/usual-grid.ts";
import type { Table } from "../../table/table.ts";
import { ratePlot } from "../rate-plot.ts";
import type { Study } from "../runner.ts";
import { EVERY_ROW, REFERENCE, type StudyRunner } from "../runner.ts";
import { UCI_PHISHING } from "../sources.ts";
import { say } from "../study-report.ts";
import { beats, reaches } from "../verdicts.ts";

const STACK = "stack";
const SINGLES = [
  { name: "random forest", learner: "forest" },
  { name: "extra trees", learner: "extra-trees" },
  { name: "XGBoost form", learner: "boosting", settings: { form: "xgboost" } },
  { name: "LightGBM form", learner: "boosting", settings: { form: "lightgbm" } },
  { name: "classic boosting", learner: "boosting", settings: { form: "classic" } },
];

function selectionParts({ columns, scores, ranking, curve, selected, threshold }: ColumnSelection): ReportPart[] {
  const leaders = ranking.slice(0, 3).map((feature) => columns[feature]);
  const importances = rankImportances(
    columns.map((name) => ({ name })),
    scores,
  );
  return [
    say(
      `Kept ${selected.length} of ${columns.length} features, at a threshold of ${threshold.toFixed(4)}, led by ${leaders.join(", ")}.`,
    ),
    say("The paper kept 24, at 0.07 as printed, led by SSLfinal_State, URL_of_Anchor, Prefix_Suffix."),
    ratePlot(
      "Accuracy against the importance threshold",
      curve,
      ["threshold", "Least importance"],
      [["accuracy", "accuracy"]],
    ),
    ratePlot("Accuracy against the features kept", curve, ["features", "Features"], [["accuracy", "accuracy"]]),
    ...importancePlots(importances),
  ];
}

async function selectedColumns(
  runner: StudyRunner,
  table: Table,
  settings: GivenSettings,
): Promise<string[] | FeatureChooser> {
  if (runner.strict)
    return async (rows, context) => (await selectFeatures(rows, "boosting", context, settings)).selected;
  const selection = await runner.select(table, { method: "boosting", settings });
  runner.show("Selection", selectionParts(selection));
  return [...selection.selectedColumns];
}

export const stacking: Study = {
  title: "Stacking for phishing sites",
  paper: "Duan and Zhang",
  sources: [UCI_PHISHING],
  method: [
    "Both protocols: 80/20, with every learner tuned for accuracy by grid search on folds of the training rows.",
    "The paper's: features are selected on the whole table, and all splits are random, so copies of a row cross them.",
    "Strict: copies of a row stay on one side of every split, and features are selected on the training rows.",
    "Reconstructed: the grids and the learners' other settings. Importance is the gain in Weir's default boosting.",
  ],
  async run(runner) {
    const rows = runner.sample(await runner.rows(), { quick: 1000, default: EVERY_ROW }, "Everything");
    const steps = runner.sized(
      { quick: 4, default: 30, full: 30 },
      (count) => `The importance sweep: ${count} thresholds.`,
    );
    const tune = runner.sized({ quick: false, default: true, full: true }, () => "No grid search.");
    const columns = await selectedColumns(runner, rows.table, { steps });
    const settings = { tune, criterion: "accuracy", split: runner.strict ? "stratified" : "random" };
    const learners = [...(tune ? SINGLES.map(withUsualGrid) : SINGLES), { name: STACK, learner: "stacking", settings }];
    const comparison = await runner.compare({
      title: "Single learners and the stack",
      rows,
      learners: [...learners.map((learner) => ({ ...learner, columns })), REFERENCE],
      testShare: 0.2,
      nested: true,
      innerFolds: runner.sized(
        { quick: 5, default: 3, full: 5 },
        (count) => `A single learner's search: ${count} folds, not 5.`,
      ),
      criterion: "accuracy",
      repeats: runner.seeds({ quick: 1, default: 5, full: 10 }, "Each learner"),
      figures: ["features", "accuracy", "attackPrecision", "detectionRate", "attackF1", "rocArea"],
      reported: { "XGBoost form": "accuracy 96.89%", "LightGBM form": "accuracy 97.21%", [STACK]: "accuracy 97.96%" },
      plots: ({ entries }) => curvePlots(entryCurves(entries)),
    });
    runner.claim("The stack's accuracy is 97% or more", reaches(comparison, STACK, "accuracy", 0.97), "97.96%");
    const singles = SINGLES.map(({ name }) => name);
    runner.claim(
      "The stack beats every single learner",
      beats(comparison, STACK, "accuracy", ...singles),
      "97.96% against 97.21%",
    );
  },
};
