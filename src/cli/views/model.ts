import { formatCount } from "../../capture/summary.ts";
import type { ModelDescription } from "../../model/describe-model.ts";
import { formatColumns } from "../terminal.ts";

function assignments(values: object = {}): string {
  return Object.entries(values)
    .flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${typeof value === "object" ? JSON.stringify(value) : value}`,
    )
    .join(" ");
}

export function formatModel(model: ModelDescription): string {
  const facts = [
    ["Model", model.learner],
    ["Settings", assignments(model.settings)],
    ["Steps", assignments(model.steps)],
    ["Seed", `${model.seed}`],
    ["Trained on", `${formatCount(model.rows)} rows of ${model.sources.join(", ")}`],
    ["Data set", model.dataSet ?? ""],
    ["Profile", model.profile ?? ""],
    ["Classes", model.classes.join(", ")],
    ["Normal class", model.normalClass ?? ""],
  ];
  const columns = model.columns
    .toSorted((a, b) => (b.importance ?? 0) - (a.importance ?? 0))
    .map(({ name, categories, importance }) => [
      name,
      categories ? `${categories.length} categories` : "number",
      importance === undefined ? "-" : `${(100 * importance).toFixed(1)}%`,
    ]);
  return [facts.filter(([, value]) => value !== ""), [["Column", "Type", "Importance"], ...columns]]
    .map(formatColumns)
    .join("\n\n");
}
