import { formatCount } from "../../core/format-count.ts";
import { fileNames } from "../../model/describe-model.ts";
import { rowsWhere } from "../../table/arrays.ts";
import type { Explanation } from "../explain.ts";
import type { Report, ReportPart, ReportSection, SwarmPlot } from "./report.ts";

const [SHOWN_CLASSES, SHOWN_FEATURES, SHOWN_ROWS] = [12, 15, 250];

/** A dot for each of some rows, with its value's rank among them. A category or a missing value has no rank. */
function swarmDots({ features, contributions }: Explanation, feature: number, rows: Int32Array) {
  const count = Math.min(rows.length, SHOWN_ROWS);
  const shown = Array.from({ length: count }, (_, at) => rows[Math.floor((at * rows.length) / count)]);
  const values = shown.map((row) => (features.categoryCounts[feature] > 0 ? NaN : features.columns[feature][row]));
  const distinct = [...new Set(values)].filter(Number.isFinite).sort((a, b) => a - b);
  const rankOf = (value: number): number =>
    distinct.length > 1 ? distinct.indexOf(value) / (distinct.length - 1) : 0.5;
  return shown.map((row, at): SwarmPlot["rows"][number]["dots"][number] => ({
    value: contributions[feature].values[row],
    rank: Number.isNaN(values[at]) ? undefined : rankOf(values[at]),
  }));
}

function classSection(explanation: Explanation, name: string, rows: Int32Array): ReportSection {
  const { contributions, unit } = explanation;
  const ranked = contributions
    .map(({ name, values }, feature) => ({
      name,
      feature,
      value: rows.reduce((sum, row) => sum + Math.abs(values[row]), 0) / rows.length,
      mean: rows.reduce((sum, row) => sum + values[row], 0) / rows.length,
    }))
    .sort((a, b) => b.value - a.value)
    .slice(0, SHOWN_FEATURES);
  const dotted = ranked.map(({ name, feature }) => ({ name, dots: swarmDots(explanation, feature, rows) }));
  const cells = ranked.map(({ name, value, mean }) => [name, value.toFixed(4), mean.toFixed(4)]);
  const parts: ReportPart[] = [
    { type: "bars", title: "Mean size of each column's contribution", label: `Mean absolute ${unit}`, bars: ranked },
    { type: "swarm", title: "Each row's contributions", label: `Change in ${unit}`, rows: dotted },
    { type: "table", head: ["Column", "Mean size", "Mean"], rows: cells },
  ];
  return { heading: `Towards ${name}, in ${formatCount(rows.length)} rows`, parts };
}

export function explanationReport(explanation: Explanation): Report {
  const { model, method, unit, rows, explained, predictions } = explanation;
  const groups = predictions.classes
    .map((name, label) => ({ name, rows: rowsWhere(rows.length, (row) => explained[row] === label) }))
    .filter((group) => group.rows.length > 0)
    .sort((a, b) => b.rows.length - a.rows.length);
  const cut = groups.length > SHOWN_CLASSES ? ` Only the ${SHOWN_CLASSES} commonest classes are shown.` : "";
  const text = `A row's contributions add up, with its base, to the ${unit} of the class. They describe the model, not the causes of an attack.${cut}`;
  return {
    title: `${model.learner} explained on ${fileNames(explanation).join(", ")}`,
    subtitle: `${formatCount(rows.length)} rows, by ${method}`,
    sections: [
      { parts: [{ type: "text", text }] },
      ...groups.slice(0, SHOWN_CLASSES).map((group) => classSection(explanation, group.name, group.rows)),
    ],
  };
}
