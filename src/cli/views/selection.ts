import { percent } from "../../evaluate/report/parts.ts";
import { SELECTION_METHODS, SELECTION_PARAMETERS } from "../../learn/selection/methods.ts";
import type { ColumnSelection } from "../../learn/selection/select-columns.ts";
import { formatColumns } from "./columns.ts";

const SCORE_NAMES = {
  fisher: "Fisher score",
  "fisher-fcbf": "Fisher score",
  fcbf: "Uncertainty",
  forest: "Importance",
  boosting: "Importance",
};

function verdict({ selected, redundant, columns }: ColumnSelection, feature: number): string {
  const cover = redundant?.find((dropped) => dropped.feature === feature);
  return selected.includes(feature) ? "yes" : cover ? `no, covered by ${columns[cover.coveredBy]}` : "no";
}

export function formatSelection(selection: ColumnSelection): string {
  const { method, columns, ranking, scores, curve, selected } = selection;
  const trialHeadings = curve.length > 0 ? ["Accuracy", "Informedness"] : [];
  const rows = ranking.map((feature, at) => {
    const point = curve.find(({ features }) => features === at + 1);
    const trial =
      curve.length > 0 ? [point?.accuracy, point?.informedness].map((share) => (point ? percent(share) : "")) : [];
    return [`${at + 1}`, columns[feature], scores[feature].toFixed(4), ...trial, verdict(selection, feature)];
  });
  return [
    formatColumns([["Rank", "Column", SCORE_NAMES[method], ...trialHeadings, "Kept"], ...rows]),
    `\nKept ${selected.length} of ${columns.length} columns.`,
    ...(curve.length > 0 ? ["A line's percentages are for its column and all above it, on validation rows."] : []),
  ].join("\n");
}

export function formatSelectionSettings(): string {
  const lines = SELECTION_METHODS.flatMap((method) =>
    Object.entries(SELECTION_PARAMETERS[method]).map(([name, { help, default: value }], at) => [
      at === 0 ? method : "",
      `${name}=${value}`,
      help,
    ]),
  );
  return `\n${formatColumns([["Method", "Setting", ""], ...lines])}`;
}
