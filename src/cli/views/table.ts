import { formatCount } from "../../core/format-count.ts";
import { formatNumber } from "../../table/cells.ts";
import type { ColumnDescription, TableDescription } from "../../table/describe-table.ts";
import { formatColumns } from "./columns.ts";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function facts(table: TableDescription): string[][] {
  const ofRows = (count: number): string => `${formatCount(count)} (${percent(count / (table.rows || 1))})`;
  const constant = table.columns.filter((column) => column.constant).map((column) => column.name);
  return [
    ["Table", table.source],
    ["Size", `${formatCount(table.rows)} rows, ${table.columns.length} columns`],
    ["Data set", table.dataSet ?? ""],
    ["Flow profile", table.profile ?? ""],
    ["Units", table.units ?? ""],
    ["Label", table.label ?? "none found; name one with --label"],
    ["Normal class", table.normalClass ?? ""],
    ["Repeated rows", ofRows(table.repeatedRows)],
    ["Conflicting labels", table.label === undefined ? "" : ofRows(table.conflictingRows)],
    ["Constant columns", constant.join(", ")],
  ].filter(([, value]) => value !== "");
}

function columnRow({ name, type, distinct, min, max, missing, infinite, leftOut }: ColumnDescription): string[] {
  const range = min === undefined || max === undefined ? "" : `${formatNumber(min)} to ${formatNumber(max)}`;
  const values = distinct === undefined ? range : `${formatCount(distinct)} distinct`;
  return [name, type, values, formatCount(missing), formatCount(infinite), leftOut ?? ""];
}

export function formatTable(table: TableDescription): string {
  const classes = table.classes.map(({ name, rows, family }) => [
    name,
    formatCount(rows),
    percent(rows / table.rows),
    family,
  ]);
  const giveaways = table.giveaways.map(({ name, target, accuracy, baseline }) => [
    name,
    target === "label" ? "the label" : "attack or not",
    percent(accuracy),
    percent(baseline),
    table.columns.find((column) => column.name === name)?.leftOut ? "left out" : "used; consider --drop",
  ]);
  return [
    facts(table),
    [["Class", "Rows", "Share", "Family"], ...classes],
    [["Column that alone", "gives away", "Accuracy", "By guessing", "In training"], ...giveaways],
    [["Column", "Type", "Values", "Missing", "Infinite", "Left out"], ...table.columns.map(columnRow)],
  ]
    .filter((rows) => rows.length > 1)
    .map(formatColumns)
    .join("\n\n");
}
