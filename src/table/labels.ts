import { InputError } from "../core/errors.ts";
import { categoryKey, parseNumber } from "./cells.ts";
import { columnKey, listNames, nameFinder } from "./column-names.ts";
import { asText, columnNames, renameLevels, requireColumn } from "./columns.ts";
import { type DataSet, recogniseDataSet } from "./data-sets.ts";
import { MAX_CLASSES } from "./limits.ts";
import type { Column, Table, TextColumn } from "./table.ts";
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
const NORMAL_KEYS = [
  "normal",
  "benign",
  "legitimate",
  "legit",
  "normaltraffic",
  "benigntraffic",
  "good",
  "clean",
  "safe",
];
/** What "no attack" is called in a column of two values. */
const NEGATIVE_KEYS = new Map(Object.entries({ "0": "1", false: "true", no: "yes" }));
const ANY_ATTACK_KEYS = [...NEGATIVE_KEYS.values(), "attack", "anomaly", "abnormal", "malicious"];
/** The dash in CICIDS2017's web attacks, in each of the ways that it has been mangled. */
const BROKEN_DASH = /\s(\uFFFD|ï¿½|\u0096|–)\s/g;

export function tableDataSet(table: Table): DataSet | undefined {
  return recogniseDataSet([...columnNames(table), ...(table.skipped ?? [])]);
}

/** Equal for two spellings of one label: `BENIGN` and `Benign`, `normal.` and `normal`. */
export function labelKey(label: string): string {
  if (parseNumber(label) !== undefined) return categoryKey(label);
  return categoryKey(label.replace(BROKEN_DASH, "")).replace(/[\s_-]+|\.$/g, "");
}

/** The data set's label column, or one with a usual name. */
export function usualLabelColumn(table: Table): Column | undefined {
  const candidates = [...(tableDataSet(table)?.labels ?? []), ...LABEL_NAMES, ...WEAK_LABEL_NAMES];
  return table.columns[candidates.map(nameFinder(columnNames(table))).find((found) => found >= 0) ?? -1];
}

/** The column that holds the class: the one named, or the usual one. */
export function findLabelColumn(table: Table, name?: string): Column {
  const column = name === undefined ? usualLabelColumn(table) : requireColumn(table, name);
  if (column) return column;
  throw new InputError(
    `${table.source} has no label column; name one with --label. It has ${listNames(columnNames(table), 100)}`,
  );
}

/** Whether a column is another form of the label, from which a learner would simply copy the answer. */
export function isSecondLabel(name: string, dataSet?: DataSet): boolean {
  const key = columnKey(name);
  return (
    SECOND_LABEL.test(key) || [...LABEL_NAMES, ...(dataSet?.labels ?? [])].some((label) => columnKey(label) === key)
  );
}

/** Whether each value of `first` always comes with the same value of `second`, which varies. */
function determines(first: TextColumn, second: TextColumn): boolean {
  const partners = new Map<number, number>();
  const consistent = first.codes.every((code, row) => {
    if (!partners.has(code)) partners.set(code, second.codes[row]);
    return partners.get(code) === second.codes[row];
  });
  return consistent && second.levels.length > 1 && partners.size * 2 <= first.codes.length;
}

/** By a name such as `type` or `threat`, or by a value such as `benign`. */
function couldBeLabel(column: Column): boolean {
  const key = columnKey(column.name);
  if (WEAK_LABEL_NAMES.includes(key) || LABEL_LIKE.test(key)) return true;
  if (column.type === "number" || column.levels.length > MAX_CLASSES) return false;
  return column.levels.some((level) => NORMAL_KEYS.includes(labelKey(level)));
}

/** Whether a column that could be a label is a finer or coarser form of this one. */
export function restatesLabel(column: Column, label: Column): boolean {
  if (!couldBeLabel(column)) return false;
  const [values, labels] = [asText(column), asText(label)];
  return determines(values, labels) || determines(labels, values);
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
  const filler = (columnKey(column.name) === columnKey(dataSet?.labels[0] ?? "") && dataSet?.emptyLabel) || unlabelled;
  if (filler) {
    const codes = labels.codes.map((code) => (code < 0 ? labels.levels.length : code));
    return renameLevels({ ...labels, codes, levels: [...labels.levels, filler] }, (level) => level);
  }
  const count = labels.codes.filter((code) => code < 0).length;
  throw new InputError(
    `${table.source}: column "${column.name}" has no label in ${count} rows, first in row ${first + 1}; label or remove them`,
  );
}

export function isNegativeLabel(label: string): boolean {
  return NEGATIVE_KEYS.has(labelKey(label));
}

/** Whether a label says that a row is an attack without saying which. */
export function isAnyAttackLabel(label: string): boolean {
  return ANY_ATTACK_KEYS.includes(labelKey(label));
}

/** The label that means "no attack": the one named, or one with a usual name. */
export function findNormalLabel(labels: readonly string[], name?: string): string | undefined {
  const keys = labels.map(labelKey);
  if (name !== undefined) {
    if (keys.includes(labelKey(name))) return labels[keys.indexOf(labelKey(name))];
    throw new InputError(`no row has the label "${name}"; --normal takes one of ${listNames(labels, 40)}`);
  }
  const isNegative = (key: string): boolean =>
    NEGATIVE_KEYS.has(key) && keys.every((other) => other === key || other === NEGATIVE_KEYS.get(key));
  const key = NORMAL_KEYS.find((candidate) => keys.includes(candidate)) ?? keys.find(isNegative);
  return key === undefined ? undefined : labels[keys.indexOf(key)];
}

/** Each row's attack family. A label that belongs to no known family stands for itself. */
export function labelFamilies(labels: TextColumn, dataSet?: DataSet): TextColumn {
  const families = Object.entries(dataSet?.families ?? {});
  return renameLevels(labels, (label) => families.find(([, members]) => members.test(labelKey(label)))?.[0] ?? label);
}

export const NORMAL = "normal";

export function binaryLabels(
  labels: TextColumn,
  normal: string | undefined,
  normalClass = NORMAL,
  attackClass = "attack",
): TextColumn {
  return renameLevels(labels, (label) => (label === normal ? normalClass : attackClass));
}
