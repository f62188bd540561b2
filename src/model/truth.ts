import { findColumn, renameLevels } from "../table/columns.ts";
import {
  binaryLabels,
  findLabelColumn,
  findNormalLabel,
  isAnyAttackLabel,
  labelFamilies,
  labelKey,
  readLabels,
  tableDataSet,
} from "../table/labels.ts";
import type { Table, TextColumn } from "../table/table.ts";
import type { Model } from "./model.ts";

export interface TrueClasses {
  /** Grouped and spelt as the model's classes are. A label that the model never saw keeps its own name. */
  readonly classes: TextColumn;
  readonly families: TextColumn;
}

/** The right answers for a table's rows, in a model's terms. */
export function trueClasses(
  model: Model,
  table: Table,
  options: { label?: string; normal?: string } = {},
): TrueClasses {
  const { column, grouping, normal: trainedNormal } = model.labelling ?? {};
  const sameName = options.label === undefined && column !== undefined ? findColumn(table, column) : undefined;
  const labels = readLabels(table, sameName ?? findLabelColumn(table, options.label));
  const asInTraining = labels.levels.find((label) => labelKey(label) === labelKey(trainedNormal ?? ""));
  const normal = findNormalLabel(labels.levels, options.normal ?? asInTraining);
  const families = labelFamilies(labels, tableDataSet(table));
  const [attackClass, ...otherAttacks] = model.classes.filter((name) => name !== model.normalClass);
  // Classes such as 0 and 1, or normal and anomaly, cover every attack however another table spells it.
  const coversAll = otherAttacks.length === 0 && normal !== undefined && isAnyAttackLabel(attackClass ?? "");
  if (grouping === "binary" || coversAll) {
    return { classes: binaryLabels(labels, normal, model.normalClass, attackClass), families };
  }
  const classOf = new Map(model.classes.map((name) => [labelKey(name), name]));
  const inModelTerms = (label: string): string =>
    classOf.get(labelKey(label)) ?? (label === normal ? model.normalClass : undefined) ?? label;
  return { classes: renameLevels(grouping === "families" ? families : labels, inModelTerms), families };
}
