import { InputError } from "../core/errors.ts";
import { columnKey, listNames, nameFinder } from "./column-names.ts";
import { asText, columnNames, findColumn, renameLevels, requireColumn } from "./columns.ts";
import { type DataSet, recogniseDataSet } from "./data-sets.ts";
import { BROKEN_DASH, labelKey, matchesLabel } from "./label-key.ts";
import { findNegativeLabel, isUsualNormal, NORMAL } from "./normal-labels.ts";
import type { Column, Table, TextColumn } from "./table.ts";
import { findUnits, METER_UNITS } from "./units.ts";
import { refuseUnreadable } from "./unreadable.ts";

/** In order of preference. */
const LABEL_NAMES = [
  ...["label", "labels", "class", "attack_cat", "attack_category", "attack_type", "attack_label", "attack"],
  ...["is_attack", "is_phishing", "is_malicious", "malicious", "phishing", "target"],
];
/** These hold the label in a table that has none of the above, and may be ordinary columns in one that has. */
const WEAK_LABEL_NAMES = ["category", "result", "outcome", "status", "verdict", "type", "y"];
const SECOND_LABEL = /label|^attack|^(class|subcategory|prediction)$/;
/** Names that a label may have, and so may a feature. Matched against `columnKey`. */
const LABEL_LIKE =
  /threat|anomal|malicious|malware|intrusion|tactic|technique|family|scenario|truth|^(is)?(normal|benign)$|^(traffic|sub|alert|event)(type|category|class)$|^(target|class|category|type)(encoded|code|num|id|name)$/;

/** A table that borrows a data set's names but counts time in another unit is not that data set. */
export function tableDataSet(table: Table): DataSet | undefined {
  const dataSet = recogniseDataSet([...columnNames(table), ...(table.skipped ?? [])]);
  const units = dataSet?.profile === undefined ? undefined : findUnits(table);
  return units === undefined || units === METER_UNITS || units === "rescaled" ? dataSet : undefined;
}

/** The data set's label column, or one with a usual name. */
export function usualLabelColumn(table: Table): Column | undefined {
  const candidates = [...(tableDataSet(table)?.labels ?? []), ...LABEL_NAMES, ...WEAK_LABEL_NAMES];
  return table.columns[candidates.map(nameFinder(columnNames(table))).find((found) => found >= 0) ?? -1];
}

/** The column that names the kind of attack, in a data set whose usual label only says whether there is one. */
export function kindsColumn(table: Table): string | undefined {
  const name = tableDataSet(table)?.kinds;
  return name && findColumn(table, name)?.name;
}

/** The column that holds the class: the one named, or the usual one. */
export function findLabelColumn(table: Table, name?: string): Column {
  const column = name === undefined ? usualLabelColumn(table) : requireColumn(table, name);
  if (column) return column;
  throw new InputError(
    `${table.source} has no label column; name one with --label, or use --label-from file. It has ${listNames(columnNames(table), 100)}`,
  );
}

/** Whether a column is another form of the label, from which a learner would simply copy the answer. */
export function isSecondLabel(name: string, dataSet?: DataSet): boolean {
  const key = columnKey(name);
  return (
    SECOND_LABEL.test(key) || [...LABEL_NAMES, ...(dataSet?.labels ?? [])].some((label) => columnKey(label) === key)
  );
}

/** Whether a name, such as `type` or `threat`, could be that of a label. */
export function isLabelLike(name: string): boolean {
  const key = columnKey(name).replace(/[=:]$/, "");
  return WEAK_LABEL_NAMES.includes(key) || LABEL_LIKE.test(key) || isSecondLabel(key);
}

/** Each row's label, with its spellings merged. Levels are sorted. An empty one is refused, or called `unlabelled`. */
export function readLabels(table: Table, column: Column, unlabelled?: string): TextColumn {
  const dataSet = tableDataSet(table);
  const text = asText(column);
  refuseUnreadable(text.levels, table.source, column.name);
  const names = new Map(Object.entries(dataSet?.classNames ?? {}));
  // Codes get names only when they are exactly the published ones; a recoded copy may mean the opposite.
  const published = text.levels.every((level) => names.has(labelKey(level)));
  const tidy = (level: string): string => level.replace(BROKEN_DASH, " - ").replace(/(?<=\p{L}\d*)\.$/u, "");
  const spellings = text.levels.map(tidy).sort().reverse();
  const spellingOf = published ? names : new Map(spellings.map((level) => [labelKey(level), level]));
  const labels = renameLevels(text, (level) => spellingOf.get(labelKey(level)) ?? level);
  const first = labels.codes.indexOf(-1);
  if (first < 0) return labels;
  const filler = dataSet?.emptyLabels?.find(([name]) => columnKey(name) === columnKey(column.name))?.[1] ?? unlabelled;
  if (filler) {
    const codes = labels.codes.map((code) => (code < 0 ? labels.levels.length : code));
    return renameLevels({ ...labels, codes, levels: [...labels.levels, filler] }, (level) => level);
  }
  const count = labels.codes.filter((code) => code < 0).length;
  throw new InputError(
    `${table.source}: column "${column.name}" has no label in ${count} rows, first in row ${first + 1}; label or remove them`,
  );
}

/** One label that means "no attack": the first one named, or one with a usual name. */
export function findNormalLabel(labels: readonly string[], named?: string | readonly string[]): string | undefined {
  const [name] = [named ?? []].flat();
  if (name === undefined) return labels.find(isUsualNormal) ?? findNegativeLabel(labels);
  const found = labels.find((label) => matchesLabel(name, label));
  if (found !== undefined) return found;
  throw new InputError(`no row has the label "${name}"; --normal takes one of ${listNames(labels, 40)}`);
}

/** Each row's attack family. A label that belongs to no known family stands for itself. */
export function labelFamilies(labels: TextColumn, dataSet?: DataSet): TextColumn {
  const families = Object.entries(dataSet?.families ?? {});
  return renameLevels(labels, (label) => families.find(([, members]) => members.test(labelKey(label)))?.[0] ?? label);
}

export function binaryLabels(
  labels: TextColumn,
  normal: string | undefined,
  normalClass = NORMAL,
  attackClass = "attack",
): TextColumn {
  return renameLevels(labels, (label) => (label === normal ? normalClass : attackClass));
}
