import { InputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { encodeTable, modelColumn } from "../model/encoding.ts";
import type { Labelling, ModelColumn } from "../model/model.ts";
import { listNames, nameFinder } from "../table/column-names.ts";
import { requireColumn } from "../table/columns.ts";
import { findProfile, hasCicColumns } from "../table/flow-profile.ts";
import { findGiveaways } from "../table/giveaways.ts";
import { type LabelChoice, type LabelledTable, labelTable, rulesOf } from "../table/label-rules.ts";
import { binaryLabels, kindsColumn, labelFamilies, tableDataSet } from "../table/labels.ts";
import { type ColumnChoice, type LeftOut, leftOutColumns, skipIdentifiers } from "../table/left-out.ts";
import { MAX_CLASSES, MIN_TELLING_ROWS } from "../table/limits.ts";
import { NORMAL } from "../table/normal-labels.ts";
import { readTable } from "../table/read-table.ts";
import type { Column, Sourced, Table, TextColumn } from "../table/table.ts";
import { findUnits, type Units } from "../table/units.ts";
import type { TrainingSet } from "./learner.ts";

export interface LabelOptions extends LabelChoice {
  /** Two classes: normal and attack. */
  binary?: boolean;
  /** One class for each attack family of a known data set. */
  families?: boolean;
}

export interface PrepareOptions extends LabelOptions, ColumnChoice {}

/** A labelled table, ready for any learner. Row `i` of `data` is row `i` of `table`. */
export interface PreparedTable extends Sourced {
  /** The table that was given, less any rows whose labels are left out. */
  readonly table: Table;
  readonly data: TrainingSet;
  readonly columns: readonly ModelColumn[];
  readonly classes: readonly string[];
  readonly normalClass?: string;
  /** Each row's attack family; its label where no families are known. */
  readonly families: TextColumn;
  readonly labelling: Labelling;
  readonly leftOut?: readonly LeftOut[];
  readonly profile?: string;
  readonly units?: Units;
  readonly dataSet?: string;
}

function groupLabels({ table, labels, normal }: LabelledTable, options: LabelOptions) {
  const dataSet = tableDataSet(table);
  if (options.binary && normal === undefined) {
    throw new InputError(
      `${table.source}: --binary needs a normal class; name one of ${listNames(labels.levels)} with --normal`,
    );
  }
  if (options.families && !dataSet) {
    throw new InputError(`${table.source} is not a data set whose attack families Weir knows; leave out --families`);
  }
  const families = labelFamilies(labels, dataSet);
  const grouping = options.binary ? "binary" : options.families ? "families" : "labels";
  const classes = grouping === "binary" ? binaryLabels(labels, normal) : { families, labels }[grouping];
  const labelling: Labelling = { column: labels.name, grouping, normal, rules: rulesOf(options) };
  return { classes, families, labelling, normalClass: options.binary ? NORMAL : normal };
}

function checkClasses({ name, levels }: TextColumn, source: string, oneClass: boolean): void {
  const place = `${source}: column "${name}"`;
  if (levels.length < 2 && !oneClass) {
    throw new InputError(
      `${place} gives every row the class ${listNames(levels)}; add rows of another class, or learn from normal rows alone with --learner anomaly`,
    );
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

function reportGiveaways(columns: readonly Column[], classes: TextColumn, normal: string | undefined, run: RunOptions) {
  if (!run.onNotice || classes.codes.length < MIN_TELLING_ROWS) return;
  const names = findGiveaways(columns, classes, normal).map(({ name }) => name);
  if (names.length === 0) return;
  run.onNotice(
    `Used, although each alone gives the label away: ${listNames(names)}. ` +
      "Such a column is a leak or a very good feature; compare a run with --drop.",
  );
}

/** With `oneClass`, a table of normal rows alone will do. */
export function prepareRows(whole: Table, options: PrepareOptions, oneClass: boolean): PreparedTable {
  const { source, sources } = whole;
  if (whole.rows === 0) throw new InputError(`${source} has no rows`);
  const findSkipped = nameFinder(whole.skipped ?? []);
  for (const name of [...(options.keep ?? []), ...(options.drop ?? [])])
    if (findSkipped(name) < 0) requireColumn(whole, name);
  const label = options.label ?? (options.families && !options.labelFrom ? kindsColumn(whole) : undefined);
  const labelled = labelTable(whole, { ...options, label });
  const { table } = labelled;
  const { classes, ...grouped } = groupLabels(labelled, options);
  checkClasses(classes, source, oneClass);
  const leftOut = leftOutColumns(table, labelled, options);
  reportLeftOut(
    leftOut.filter(({ reason }) => reason !== "dropped as asked"),
    options,
  );
  const unused = new Set(leftOut.map(({ name }) => name));
  const used = table.columns.filter((column) => column !== labelled.column && !unused.has(column.name));
  if (used.length === 0) throw new InputError(`${source} has no column to learn from besides "${classes.name}"`);
  reportGiveaways(used, classes, grouped.normalClass, options);
  const columns = used.map((column) => modelColumn(column, source));
  const data = {
    features: encodeTable(columns, table, options),
    labels: classes.codes,
    classCount: classes.levels.length,
    normalClass: grouped.normalClass === undefined ? undefined : classes.levels.indexOf(grouped.normalClass),
    weights: table.weights,
  };
  const profile = findProfile(table, options.profile);
  if (profile === undefined && hasCicColumns(table)) {
    options.onNotice?.(
      "These are CICFlowMeter's columns, but no flow profile gives such values, so weir detect will refuse the model.",
    );
  }
  const known = { profile, units: profile ? undefined : findUnits(table), dataSet: tableDataSet(table)?.name };
  return { table, data, columns, classes: classes.levels, ...grouped, leftOut, ...known, source, sources };
}

/** Finds the label, leaves out the columns that would give it away, and encodes the rest. Nothing is learned here. */
export function prepareTable(table: Table, options: PrepareOptions = {}): PreparedTable {
  return prepareRows(table, options, false);
}

/** Reads tables as one, without the identifiers that `prepareTable` would leave out. `by` names one more to keep. */
export function readTrainingTable(
  inputs: string | readonly string[],
  options: PrepareOptions & { by?: string },
): Promise<Table> {
  return readTable(inputs, { ...options, skip: skipIdentifiers([options.label, options.by, ...(options.keep ?? [])]) });
}
