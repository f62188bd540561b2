import { findColumn, renameLevels } from "../table/columns.ts";
import { labelKey } from "../table/label-key.ts";
import { type LabelChoice, type LabelRules, labelTable } from "../table/label-rules.ts";
import { binaryLabels, labelFamilies, tableDataSet } from "../table/labels.ts";
import { isAnyAttackLabel } from "../table/normal-labels.ts";
import type { Table, TextColumn } from "../table/table.ts";
import type { Model } from "./model.ts";

export interface TrueClasses {
  /** Without the rows whose labels are left out. */
  readonly table: Table;
  /** Grouped and spelt as the model's classes are. A label that the model never saw keeps its own name. */
  readonly classes: TextColumn;
}

type Labelled = Pick<Model, "classes" | "normalClass" | "labelling">;

/** Training's rules, and what it made of its labels: its normal label stays normal, and its attacks stay attacks. */
function trainedRules({ classes, normalClass, labelling }: Labelled, table: Table): LabelRules {
  const { rules = {}, normal } = labelling ?? {};
  const named = [rules.normal ?? [], normal ?? []].flat();
  const followsDataSet = rules.normal === undefined && tableDataSet(table)?.normal !== undefined;
  const attack = [...(rules.attack ?? []), ...(normalClass ? classes.filter((name) => name !== normalClass) : [])];
  return { ...rules, normal: followsDataSet || named.length === 0 ? undefined : named, attack };
}

/** The right answers for a table's rows, in a model's terms. */
export function trueClasses(model: Labelled, given: Table, options: LabelChoice = {}): TrueClasses {
  const { column, grouping } = model.labelling ?? {};
  const sameName = options.labelFrom === undefined && column !== undefined ? findColumn(given, column) : undefined;
  const choice = { ...options, label: options.label ?? sameName?.name };
  const { table, labels, normal } = labelTable(given, choice, { inherited: trainedRules(model, given) });
  const [attackClass, ...otherAttacks] = model.classes.filter((name) => name !== model.normalClass);
  // Classes such as 0 and 1, or normal and anomaly, cover every attack however another table spells it.
  const coversAll = otherAttacks.length === 0 && normal !== undefined && isAnyAttackLabel(attackClass ?? "");
  if (grouping === "binary" || coversAll) {
    return { table, classes: binaryLabels(labels, normal, model.normalClass, attackClass) };
  }
  const classOf = new Map(model.classes.map((name) => [labelKey(name), name]));
  const inModelTerms = (label: string): string =>
    (label === normal ? model.normalClass : undefined) ?? classOf.get(labelKey(label)) ?? label;
  const grouped = grouping === "families" ? labelFamilies(labels, tableDataSet(table)) : labels;
  return { table, classes: renameLevels(grouped, inModelTerms) };
}
