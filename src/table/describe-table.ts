import { countCodes } from "./arrays.ts";
import { asText, mergeSpellings } from "./columns.ts";
import { findProfile } from "./flow-profile.ts";
import { findGiveaways, type Giveaway } from "./giveaways.ts";
import { type LabelChoice, labelTable, usualLabels } from "./label-rules.ts";
import { labelFamilies, tableDataSet } from "./labels.ts";
import { type LeftOutReason, leftOutColumns } from "./left-out.ts";
import { rowGroups } from "./repeats.ts";
import type { Column, Table, TextColumn } from "./table.ts";
import { findUnits, type Units } from "./units.ts";

export interface ColumnDescription {
  name: string;
  type: Column["type"];
  missing: number;
  infinite: number;
  /** For text. */
  distinct?: number;
  /** Over the finite values. */
  min?: number;
  max?: number;
  constant: boolean;
  /** Why training leaves it out. */
  leftOut?: LeftOutReason;
}

export interface TableDescription {
  type: "table";
  source: string;
  rows: number;
  dataSet?: string;
  profile?: string;
  /** Of a table with CICFlowMeter's columns. */
  units?: Units;
  label?: string;
  normalClass?: string;
  /** Largest first. */
  classes: { name: string; rows: number; family: string }[];
  /** Rows whose features equal an earlier row's. */
  repeatedRows: number;
  /** Rows whose features equal those of a row with another label. */
  conflictingRows: number;
  /** Columns that alone predict the label, or whether a row is an attack, on rows held out. */
  giveaways: Giveaway[];
  columns: ColumnDescription[];
}

function describeColumn(column: Column, rows: number): ColumnDescription {
  const { name, type } = column;
  if (column.type === "text") {
    const counts = countCodes(column.codes, column.levels.length).filter((count) => count > 0);
    const missing = rows - counts.reduce((sum, count) => sum + count, 0);
    return {
      name,
      type,
      missing,
      infinite: 0,
      distinct: counts.length,
      constant: missing === rows || counts[0] === rows,
    };
  }
  let [missing, infinite, min, max] = [0, 0, Infinity, -Infinity];
  for (let row = 0; row < rows; row++) {
    const value = column.values[row];
    if (Number.isFinite(value)) {
      min = Math.min(min, value);
      max = Math.max(max, value);
    } else if (Number.isNaN(value)) missing++;
    else infinite++;
  }
  if (min > max) return { name, type, missing, infinite, constant: true };
  return { name, type, missing, infinite, min, max, constant: min === max && missing + infinite === 0 };
}

function countRepeats(features: readonly Column[], rows: number, labels?: TextColumn) {
  const arrays = features.map((column) => (column.type === "text" ? column.codes : column.values));
  const { groups, count } = rowGroups(
    arrays.map((values) => (values instanceof Float32Array ? values : new Float32Array(values))),
    rows,
  );
  const [UNSEEN, MIXED] = [-1, -2];
  const labelOf = new Int32Array(count).fill(UNSEEN);
  labels?.codes.forEach((label, row) => {
    labelOf[groups[row]] = labelOf[groups[row]] === UNSEEN || labelOf[groups[row]] === label ? label : MIXED;
  });
  return { repeatedRows: rows - count, conflictingRows: groups.filter((group) => labelOf[group] === MIXED).length };
}

function describeClasses(table: Table, labels: TextColumn): TableDescription["classes"] {
  const counts = countCodes(labels.codes, labels.levels.length);
  const families = labelFamilies({ ...labels, codes: counts.map((_, code) => code) }, tableDataSet(table));
  return labels.levels
    .map((name, code) => ({ name, rows: counts[code], family: families.levels[families.codes[code]] }))
    .sort((a, b) => b.rows - a.rows);
}

/** What to know about a table before trusting a score on it. */
export function describeTable(whole: Table, options: LabelChoice = {}): TableDescription {
  const hasLabels = (options.label ?? options.labelFrom ?? usualLabels(whole)) !== undefined;
  const labelled = hasLabels ? labelTable(whole, options, { keepUnlabelled: true }) : undefined;
  const { table = whole, column: label, labels, normal: normalClass } = labelled ?? {};
  const { source, rows } = table;
  const reasons = new Map(leftOutColumns(table, labelled, {}).map(({ name, reason }) => [name, reason]));
  const others = table.columns.filter((column) => column !== label).map(mergeSpellings);
  const features = others.filter(({ name }) => !reasons.has(name));
  return {
    type: "table",
    source,
    rows,
    dataSet: tableDataSet(table)?.name,
    profile: findProfile(table),
    units: findUnits(table),
    label: label?.name,
    normalClass,
    classes: labels ? describeClasses(table, labels) : [],
    ...countRepeats(features.length > 0 ? features : others.map(asText), rows, labels),
    giveaways: labels ? findGiveaways(others, labels, normalClass) : [],
    columns: table.columns.map((column) => ({
      ...describeColumn(mergeSpellings(column), rows),
      leftOut: reasons.get(column.name),
    })),
  };
}
