import { InputError } from "../../core/errors.ts";
import { ANOMALY_CLASS } from "../../model/model.ts";
import { rowsWhere } from "../../table/arrays.ts";
import { listNames } from "../../table/column-names.ts";
import { asText, textColumn } from "../../table/columns.ts";
import { labelKey } from "../../table/label-key.ts";
import { type LabelChoice, usualLabels } from "../../table/label-rules.ts";
import { binaryLabels } from "../../table/labels.ts";
import { NORMAL } from "../../table/normal-labels.ts";
import type { Table } from "../../table/table.ts";
import type { Learner } from "../learner.ts";
import type { PreparedTable } from "../prepare.ts";
import { trainingRows } from "../training-set.ts";

/** What CICFlowMeter and `weir flows` write where no label was given. */
const PLACEHOLDERS = ["needmanuallabel", "nolabel"];

/** A table that nobody labelled is a recording of ordinary traffic, to a learner that needs nothing else. */
export function withNormalLabels(table: Table, { label, labelFrom, onNotice }: LabelChoice): Table {
  if ((label ?? labelFrom) !== undefined) return table;
  const column = usualLabels(table);
  if (column && !asText(column).levels.every((level) => PLACEHOLDERS.includes(labelKey(level)))) return table;
  onNotice?.(`${table.source} has no labels, so every row counts as normal.`);
  const labels = { ...textColumn(column?.name ?? "label", [NORMAL]), codes: new Int32Array(table.rows) };
  return { ...table, columns: [...table.columns.filter((other) => other !== column), labels] };
}

/** The rows as a learner that flags anomalies takes them: with a class to give those, and if it names no attacks, two. */
export function withAnomalyClass(prepared: PreparedTable, { name, anomalies }: Learner): PreparedTable {
  const { data, classes, normalClass, source } = prepared;
  if (!anomalies) return prepared;
  if (normalClass === undefined) {
    throw new InputError(`${source}: ${name} needs a normal class; name one of ${listNames(classes)} with --normal`);
  }
  if (normalClass === ANOMALY_CLASS)
    throw new InputError(`${source}: the normal class cannot be called "${normalClass}"`);
  if (anomalies === "also") {
    const all = [...new Set([...classes, ANOMALY_CLASS])];
    return {
      ...prepared,
      classes: all,
      data: { ...data, classCount: all.length, anomalyClass: all.indexOf(ANOMALY_CLASS) },
    };
  }
  const named = { type: "text", name: "", codes: data.labels, levels: [...classes, ANOMALY_CLASS] } as const;
  const { codes: labels, levels } = binaryLabels(named, normalClass, normalClass, ANOMALY_CLASS);
  const indices = { normalClass: levels.indexOf(normalClass), anomalyClass: levels.indexOf(ANOMALY_CLASS) };
  const labelling = { ...prepared.labelling, grouping: "binary" } as const;
  return { ...prepared, classes: levels, labelling, data: { ...data, labels, classCount: 2, ...indices } };
}

export function normalRowsOf({ data }: PreparedTable) {
  const rows = rowsWhere(data.labels.length, (row) => data.labels[row] === data.normalClass);
  return rows.length < data.labels.length ? trainingRows(data, rows) : data;
}
