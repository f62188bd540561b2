import type { ComparedCandidate } from "../../evaluate/compare.ts";
import type { Comparison } from "../../evaluate/comparison.ts";
import type { FigureName } from "../../evaluate/figures.ts";
import { percent } from "../../evaluate/report/parts.ts";
import type { ReportPart } from "../../evaluate/report/report.ts";
import type { ColumnSelection } from "../../learn/selection/select-columns.ts";
import type { Table } from "../../table/table.ts";
import { ratePlot } from "../rate-plot.ts";
import type { Study } from "../runner.ts";
import { EVERY_ROW, REFERENCE, type StudyRunner } from "../runner.ts";
import { KDD_CUP_99 } from "../sources.ts";
import { say } from "../study-report.ts";
import { meanOf, timeRatio } from "../verdicts.ts";

const [ALL, BOTH, TOLERANT] = ["all features", "Fisher-FCBF", "Fisher-FCBF, tolerating redundancy"];
const METHODS = { Fisher: "fisher", FCBF: "fcbf", [BOTH]: "fisher-fcbf(redundancy=0)", [TOLERANT]: "fisher-fcbf" };
const ERRORS = [
  ["missRate", "miss rate"],
  ["falseAlarmRate", "false alarms"],
] as const;
/** The most that an SVM's `max-rows` and a search's `rows` accept. */
const UNLIMITED = 1e9;

function selectionParts({ columns, selectedColumns, curve, alone = [], deltas = [] }: ColumnSelection): ReportPart[] {
  const prefix = ["features", "Features, in Fisher's order"] as const;
  const peaks = curve.filter(({ peak }) => peak);
  const missRates = alone.map(({ feature, missRate = NaN }) => ({ name: columns[feature], value: 100 * missRate }));
  return [
    say(`Kept ${selectedColumns.join(", ")}.`),
    say("Below are the peaks of the prefix curve. The paper's are at 7, 18 and 27 features, and it chose 27."),
    {
      type: "table",
      head: ["Features", "Detection less false alarms", "Accuracy", "Miss rate", "False alarms"],
      rows: peaks.map(({ features, informedness, accuracy, missRate, falseAlarmRate }) => [
        `${features}`,
        ...[informedness, accuracy, missRate, falseAlarmRate].map((share) => percent(share)),
      ]),
    },
    ratePlot("The Fisher prefix curve", curve, prefix, [["informedness", "detection less false alarms"]]),
    ratePlot("Errors along the prefix curve", curve, prefix, ERRORS),
    ratePlot("Errors against δ (the paper chose 0.01)", deltas, ["delta", "δ"], ERRORS),
    {
      type: "lines",
      title: "Features kept against δ",
      x: { label: "δ" },
      y: { label: "Features" },
      series: [{ name: BOTH, points: deltas.map(({ delta, features }) => ({ x: delta, y: features })) }],
    },
    { type: "bars", title: "Each feature alone, in Fisher's order", label: "Miss rate (%)", bars: missRates },
  ];
}

/** The paper selects once, on the whole table. The strict protocol selects again on each training part. */
async function svmCandidates(runner: StudyRunner, table: Table): Promise<ComparedCandidate[]> {
  const rows = runner.sized(
    { quick: 300, default: 3000, full: UNLIMITED },
    (count) => `Each SVM of a selection: ${count} rows.`,
  );
  const limit = runner.sized(
    { quick: UNLIMITED, default: 50_000, full: UNLIMITED },
    () => "Each compared SVM: at most 50,000 distinct training rows.",
  );
  const svm = { learner: "svm", settings: { "max-rows": limit } };
  const select = (method: string, curves = false) => runner.select(table, { method, settings: { rows, curves } });
  const shown = await select(METHODS[BOTH], true);
  runner.show("Selection", selectionParts(shown));
  const candidates: ComparedCandidate[] = [{ ...svm, name: ALL }];
  for (const [name, method] of Object.entries(METHODS)) {
    if (runner.strict) candidates.push({ ...svm, name, select: method, selectSettings: { rows } });
    else candidates.push({ ...svm, name, columns: (name === BOTH ? shown : await select(method)).selectedColumns });
  }
  return candidates;
}

function judge(runner: StudyRunner, comparison: Comparison, method: string, how: string): void {
  const pair = (figure: FigureName) => [method, ALL].map((name) => meanOf(comparison, name, figure));
  const against = (shares: number[]): string => shares.map((share) => percent(share)).join(" against ");
  const [kept, all] = pair("features");
  runner.claim(`It keeps at most half of the features${how}`, {
    ours: `${Number(kept.toFixed(1))} of ${all}`,
    held: kept <= all / 2,
  });
  const accuracies = pair("accuracy");
  const near = accuracies[0] >= accuracies[1] - 0.01;
  runner.claim(
    `It loses at most a point of accuracy${how}`,
    { ours: against(accuracies), held: near },
    "slightly lower",
  );
  const saved = 1 - timeRatio(comparison, "predictSeconds", method, ALL);
  const change = `${Math.abs(Math.round(100 * saved))}% ${saved < 0 ? "more" : "less"}`;
  runner.claim(`It predicts in at least 21% less time${how}`, { ours: change, held: saved >= 0.21 }, "11-21% less");
  const alarms = pair("falseAlarmRate");
  runner.claim(`It raises fewer false alarms${how}`, { ours: against(alarms), held: alarms[0] < alarms[1] }, "fewer");
}

export const fisherFcbf: Study = {
  title: "Fisher-FCBF feature selection",
  paper: "Wang and Shi, 2017",
  sources: [KDD_CUP_99],
  method: [
    "Both protocols: a radial SVM, attack against normal.",
    "The paper's: features are selected on the whole 10% training file, which is then cut into five random folds.",
    "Strict: features are selected on the training file, and tested on those rows of the official test set that repeat none of it. The selection that is shown is the first seed's.",
    "Fisher-FCBF follows the paper's rule. Tolerating redundancy is Weir's default, which the paper does not have.",
    "Reconstructed: a prefix's value is its detection rate less its false-alarm rate on validation rows; FCBF discretises by Fayyad and Irani's rule; the SVM's settings and scaling are Weir's defaults.",
  ],
  async run(runner) {
    const rows = runner.sample(await runner.rows("training"), { quick: 5000, default: EVERY_ROW }, "Everything");
    const seeds = rows.test ? { quick: 1, default: 3, full: 5 } : { quick: 1, default: 1, full: 5 };
    const comparison = await runner.compare({
      title: "SVMs",
      rows,
      learners: [...(await svmCandidates(runner, rows.table)), REFERENCE],
      folds: 5,
      repeats: runner.seeds(seeds, rows.test ? "The official split" : "Five folds"),
      figures: ["features", "accuracy", "missRate", "falseAlarmRate", "predictSeconds"],
      reported: { Fisher: "27 features", [BOTH]: "11-21% less time" },
    });
    judge(runner, comparison, BOTH, "");
    judge(runner, comparison, TOLERANT, ", tolerating redundancy");
  },
};
