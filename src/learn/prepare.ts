import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { encodeTable, modelColumn } from "../model/encoding.ts";
import type { Labelling, ModelColumn } from "../model/model.ts";
import { listNames, nameFinder } from "../table/column-names.ts";
import { requireColumn } from "../table/columns.ts";
import { findProfile, hasCicColumns } from "../table/flow-profile.ts";
import {
  binaryLabels,
  findLabelColumn,
  findNormalLabel,
  isNegativeLabel,
  labelFamilies,
  NORMAL,
  readLabels,
  tableDataSet,
} from "../table/labels.ts";
import { type ColumnChoice, type LeftOut, leftOutColumns, skipIdentifiers } from "../table/left-out.ts";
import { MAX_CLASSES } from "../table/limits.ts";
import { readTable } from "../table/read-table.ts";
import type { Column, Table, TextColumn } from "../table/table.ts";
import type { TrainingSet } from "./learner.ts";

export interface LabelOptions extends RunOptions {
  /** The column that holds the class; found by name when absent. */
  label?: string;
  /** The label that means "no attack"; found by name when absent. */
  normal?: string;
  /** Two classes: normal and attack. */
  binary?: boolean;
  /** One class for each attack family of a known data set. */
  families?: boolean;
}

export interface PrepareOptions extends LabelOptions, ColumnChoice {}

/** A labelled table, ready for any learner. Row `i` of `data` is row `i` of the table. */
export interface PreparedTable {
  readonly data: TrainingSet;
  readonly columns: readonly ModelColumn[];
  readonly classes: readonly string[];
  readonly normalClass?: string;
  /** Each row's attack family; its label where no families are known. */
  readonly families: TextColumn;
  readonly labelling: Labelling;
  readonly leftOut?: readonly LeftOut[];
  readonly profile?: string;
  readonly dataSet?: string;
  readonly source: string;
}

function groupLabels(table: Table, column: Column, options: LabelOptions) {
  const labels = readLabels(table, column);
  const normal = findNormalLabel(labels.levels, options.normal);
  const dataSet = tableDataSet(table);
  if (options.binary && normal === undefined) {
    throw new InputError(
      `${table.source}: --binary needs a normal class; name one of ${listNames(labels.levels)} with --normal`,
    );
  }
  if (options.families && !dataSet) {
    throw new InputError(`${table.source} is not a data set whose attack families Weir knows; leave out --families`);
  }
  if (options.normal === undefined && normal !== undefined && isNegativeLabel(normal)) {
    options.onNotice?.(`Taking "${normal}" in column "${column.name}" to mean no attack; --normal changes that.`);
  }
  const families = labelFamilies(labels, dataSet);
  const grouping = options.binary ? "binary" : options.families ? "families" : "labels";
  const classes = grouping === "binary" ? binaryLabels(labels, normal) : { families, labels }[grouping];
  const labelling: Labelling = { column: column.name, grouping, normal };
  return { classes, families, labelling, normalClass: options.binary ? NORMAL : normal };
}

function checkClasses({ name, levels }: TextColumn, source: string): void {
  const place = `${source}: column "${name}"`;
  if (levels.length < 2) {
    throw new InputError(`${place} gives every row the class ${listNames(levels)}; add rows of another class`);
  }
  if (levels.length > MAX_CLASSES) {
    throw new InputError(`${place} has ${levels.length} values, and the most is ${MAX_CLASSES} classes; check --label`);
  }
}

function reportLeftOut(leftOut: readonly LeftOut[], { onNotice }: RunOptions): void {
  const lines = [...new Set(leftOut.map(({ reason }) => reason))].map((reason) => {
    const names = leftOut.filter((column) => column.reason === reason).map(({ name }) => name);
    return `${listNames(names, 20)} (${reason})`;
  });
  if (lines.length > 0) onNotice?.(`Left out, unless named with --keep: ${lines.join("; ")}.`);
}

/** Finds the label, leaves out the columns that would give it away, and encodes the rest. Nothing is learned here. */
export function prepareTable(table: Table, options: PrepareOptions = {}): PreparedTable {
  const { source } = table;
  if (table.rows === 0) throw new InputError(`${source} has no rows`);
  const findSkipped = nameFinder(table.skipped ?? []);
  for (const name of [...(options.keep ?? []), ...(options.drop ?? [])])
    if (findSkipped(name) < 0) requireColumn(table, name);
  const label = findLabelColumn(table, options.label);
  const { classes, ...labelled } = groupLabels(table, label, options);
  checkClasses(classes, source);
  const leftOut = leftOutColumns(table, label, options);
  reportLeftOut(
    leftOut.filter(({ reason }) => reason !== "dropped as asked"),
    options,
  );
  const unused = new Set([label.name, ...leftOut.map(({ name }) => name)]);
  const columns = table.columns.filter(({ name }) => !unused.has(name)).map((column) => modelColumn(column, source));
  if (columns.length === 0) throw new InputError(`${source} has no column to learn from besides "${label.name}"`);
  const data = {
    features: encodeTable(columns, table, options),
    labels: classes.codes,
    classCount: classes.levels.length,
    normalClass: labelled.normalClass === undefined ? undefined : classes.levels.indexOf(labelled.normalClass),
  };
  const known = { profile: findProfile(table, options.profile), dataSet: tableDataSet(table)?.name };
  if (known.profile === undefined && hasCicColumns(table)) {
    options.onNotice?.(
      "These are CICFlowMeter's columns, but no flow profile gives such values, so weir detect will refuse the model.",
    );
  }
  return { data, columns, classes: classes.levels, ...labelled, leftOut, ...known, source };
}

/** Reads tables as one, without the identifiers that `prepareTable` would leave out. `by` names one more to keep. */
export function readTrainingTable(
  inputs: string | readonly string[],
  options: PrepareOptions & { by?: string },
): Promise<Table> {
  return readTable(inputs, { ...options, skip: skipIdentifiers([options.label, options.by, ...(options.keep ?? [])]) });
}
