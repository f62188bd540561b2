import { assignments, describeThreshold, type ModelDescription, trainingFacts } from "../../model/describe-model.ts";
import { formatColumns } from "./columns.ts";

/** The least importance that does not print as 0.0%. */
const LEAST_SHOWN = 0.0005;

export function formatModel(model: ModelDescription): string {
  const facts = [
    ["Model", model.learner],
    ...trainingFacts(model),
    ["Data set", model.dataSet ?? ""],
    ["Profile", model.profile ?? ""],
    ["Timeouts (s)", assignments(model.timeouts)],
    ["Classes", model.classes.join(", ")],
    ["Normal class", model.normalClass ?? ""],
    ["Threshold", model.threshold ? describeThreshold(model.threshold) : ""],
  ];
  const shown = model.columns.filter(({ importance = 1 }) => importance >= LEAST_SHOWN);
  const hidden = model.columns.length - shown.length;
  const columns = shown
    .toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0))
    .map(({ name, categories, importance }) => [
      name,
      categories ? `${categories.length} categories` : "number",
      importance === undefined ? "-" : `${(100 * importance).toFixed(1)}%`,
    ]);
  return [
    formatColumns(facts.filter(([, value]) => value !== "")),
    formatColumns([["Column", "Type", "Importance"], ...columns]),
    ...(hidden > 0 ? [`Columns with an importance of 0.0%: ${hidden} more, which --json lists.`] : []),
  ].join("\n\n");
}
