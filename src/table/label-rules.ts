import { basename, dirname, resolve } from "node:path";
import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format-count.ts";
import type { RunOptions } from "../core/run-options.ts";
import { countCodes, rowsWhere } from "./arrays.ts";
import { listNames } from "./column-names.ts";
import { renameLevels, tableRows, textRows } from "./columns.ts";
import { labelKey, matchesLabel } from "./label-key.ts";
import { findLabelColumn, readLabels, tableDataSet, usualLabelColumn } from "./labels.ts";
import { findNegativeLabel, isPresumedNormal, isUsualNormal, NORMAL } from "./normal-labels.ts";
import type { Column, Table, TextColumn } from "./table.ts";

export const LABEL_SOURCES = ["file", "folder"] as const;
export const NO_LABEL = "(no label)";

/** What becomes of a table's labels. Wherever one is named, `*` stands for any text. */
export interface LabelRules {
  /** Each row's label is the name of its file, or of that file's folder. */
  labelFrom?: (typeof LABEL_SOURCES)[number];
  /** Labels that mean "no attack", besides the usual names. All of them become one class. */
  normal?: string | readonly string[];
  /** Labels that are attacks although they would count as normal. */
  attack?: readonly string[];
  /** New labels, each with those that it replaces. */
  merge?: { readonly [label: string]: readonly string[] };
  /** Rows with these labels are left out. */
  dropLabel?: readonly string[];
  /** Rows with no label are left out; otherwise they are refused. */
  skipUnlabelled?: boolean;
}

export interface LabelChoice extends LabelRules, RunOptions {
  /** The column that holds the class; found by name when absent. */
  label?: string;
}

export interface LabelledTable {
  /** Without the rows that were left out. */
  readonly table: Table;
  /** The labels as they were given: a column of `table`, unless they are file names. */
  readonly column: Column;
  /** After merging. Levels are sorted, and each has rows. */
  readonly labels: TextColumn;
  readonly normal?: string;
}

interface Leniency {
  /** Rules from training, which may name labels that this table lacks. Those of the choice come first. */
  readonly inherited?: LabelRules;
  /** Rows with no label get `NO_LABEL`, in place of being refused. */
  readonly keepUnlabelled?: boolean;
}

const FILE_ENDINGS = /(\.(csv|tsv|txt|arff|jsonl?|ndjson|parquet|log|labeled|binetflow|pcap(ng)?(_flow|_iscx)?|gz))+$/i;

const listOf = (labels: string | readonly string[] = []): readonly string[] => [labels].flat();
const among = (patterns: string | readonly string[] | undefined, label: string): boolean =>
  listOf(patterns).some((pattern) => matchesLabel(pattern, label));

/** The rules alone, of options that may hold much else. Undefined if there are none. */
export function rulesOf({ labelFrom, normal, attack, merge, dropLabel, skipUnlabelled }: LabelRules) {
  const rules = { labelFrom, normal: normal && listOf(normal), attack, merge, dropLabel, skipUnlabelled };
  return Object.values(rules).some(Boolean) ? rules : undefined;
}

function fileLabels(table: Table, from: NonNullable<LabelRules["labelFrom"]>): TextColumn {
  if (!table.files) throw new InputError(`${table.source} was not read from files, so --label-from has no names`);
  const numbered = tableDataSet(table)?.labelsInFileNames;
  const labelOf = (path: string): string => {
    if (from === "folder") return basename(dirname(resolve(path)));
    const stem = basename(path).replace(FILE_ENDINGS, "");
    return numbered ? stem.replace(/\d+$/, "") : stem;
  };
  return { ...renameLevels(table.files, labelOf), name: `${from} name` };
}

/** Where a table's labels are without being named: in a column with a usual name, or in a data set's file names. */
export function usualLabels(table: Table): Column | undefined {
  const inFileNames = tableDataSet(table)?.labelsInFileNames && table.files;
  return usualLabelColumn(table) ?? (inFileNames ? fileLabels(table, "file") : undefined);
}

function givenLabels(table: Table, { label, labelFrom }: LabelChoice, inherited: LabelRules): Column {
  if (label !== undefined) return findLabelColumn(table, label);
  const from = labelFrom ?? inherited.labelFrom;
  return from ? fileLabels(table, from) : (usualLabels(table) ?? findLabelColumn(table));
}

function requireMatches(flag: string, patterns: string | readonly string[] | undefined, labels: readonly string[]) {
  const stray = listOf(patterns).find((pattern) => !labels.some((label) => matchesLabel(pattern, label)));
  if (stray === undefined) return;
  throw new InputError(`no row has the label "${stray}"; ${flag} takes one of ${listNames(labels, 40)}`);
}

function withoutUnusedLevels(labels: TextColumn): TextColumn {
  const counts = countCodes(labels.codes, labels.levels.length);
  const used = labels.levels.find((_, code) => counts[code] > 0);
  if (used === undefined) return { ...labels, levels: [] };
  return counts.includes(0) ? renameLevels(labels, (label, code) => (counts[code] > 0 ? label : used)) : labels;
}

function countRows({ codes, levels }: TextColumn, labels: readonly string[]): string {
  const counts = countCodes(codes, levels.length).filter((_, code) => labels.includes(levels[code]));
  const rows = counts.reduce((sum, count) => sum + count, 0);
  return `${formatCount(rows)} row${rows === 1 ? "" : "s"}`;
}

/** The labels whose rows are left out. */
function unwantedLabels(table: Table, labels: TextColumn, choice: LabelChoice, leniency: Leniency): string[] {
  const { inherited = {}, keepUnlabelled } = leniency;
  const { levels, codes, name } = labels;
  requireMatches("--drop-label", choice.dropLabel, levels);
  const { unlabelled: marks } = tableDataSet(table) ?? {};
  const unlabelled = levels.filter((label) => label === NO_LABEL || marks?.test(labelKey(label)));
  const skips = choice.skipUnlabelled || inherited.skipUnlabelled || marks !== undefined;
  if (unlabelled.length > 0 && !skips && !keepUnlabelled) {
    const place = `${countRows(labels, unlabelled)}, first in row ${codes.indexOf(levels.indexOf(NO_LABEL)) + 1}`;
    throw new InputError(
      `${table.source}: column "${name}" has no label in ${place}; label them, or leave them out with --skip-unlabelled`,
    );
  }
  const dropped = levels.filter((label) => among(choice.dropLabel, label) || among(inherited.dropLabel, label));
  const unwanted = [...new Set([...(skips ? unlabelled : []), ...dropped])];
  if (unwanted.length > 0) choice.onNotice?.(`Left out ${countRows(labels, unwanted)}: ${listNames(unwanted, 5)}.`);
  return unwanted;
}

function mergeLabels(labels: TextColumn, choice: LabelChoice, inherited: LabelRules): TextColumn {
  requireMatches("--merge", Object.values(choice.merge ?? {}).flat(), labels.levels);
  const merges = [choice, inherited].flatMap(({ merge = {} }) => Object.entries(merge));
  if (merges.length === 0) return labels;
  const nameFor = (label: string) => merges.find(([name, members]) => among([name, ...members], label))?.[0] ?? label;
  return renameLevels(labels, nameFor);
}

function normalLabels(table: Table, labels: TextColumn, choice: LabelChoice, inherited: LabelRules): string[] {
  const { levels, name } = labels;
  requireMatches("--normal", choice.normal, levels);
  requireMatches("--attack", choice.attack, levels);
  const named = choice.normal ?? inherited.normal;
  const open = levels.filter(
    (label) => !among(choice.attack, label) && (among(choice.normal, label) || !among(inherited.attack, label)),
  );
  const certain = open.filter((label) => among(named, label) || isUsualNormal(label));
  const dataSet = named === undefined ? tableDataSet(table) : undefined;
  const presumed = open.filter((label) => !certain.includes(label) && isPresumedNormal(label, dataSet));
  if (presumed.length > 0) {
    choice.onNotice?.(
      `Counting ${countRows(labels, presumed)} as normal: ${listNames(presumed, 5)}. ` +
        "--attack makes a label an attack, and --drop-label leaves its rows out.",
    );
  }
  if (certain.length + presumed.length > 0) return [...certain, ...presumed];
  const ofTwo = findNegativeLabel(levels.filter((other) => other !== NO_LABEL));
  const negative = open.find((label) => label === ofTwo);
  if (negative === undefined) return [];
  choice.onNotice?.(`Taking "${negative}" in column "${name}" to mean no attack; --normal changes that.`);
  return [negative];
}

/** Finds a table's labels, leaves out the rows that are not wanted, and makes one class of all that mean "no attack". */
export function labelTable(whole: Table, choice: LabelChoice, leniency: Leniency = {}): LabelledTable {
  const { inherited = {} } = leniency;
  const given = givenLabels(whole, choice, inherited);
  const all = withoutUnusedLevels(readLabels(whole, given, NO_LABEL));
  const unwanted = unwantedLabels(whole, all, choice, leniency);
  let [table, column, kept] = [whole, given, all];
  if (unwanted.length > 0) {
    const isWanted = all.levels.map((label) => !unwanted.includes(label));
    const rows = rowsWhere(whole.rows, (row) => isWanted[all.codes[row]]);
    if (rows.length === 0) throw new InputError(`${whole.source} has no labelled rows left`);
    table = tableRows(whole, rows);
    column = table.columns[whole.columns.indexOf(given)] ?? textRows(all, rows);
    kept = withoutUnusedLevels(textRows(all, rows));
  }
  const merged = mergeLabels(kept, choice, inherited);
  const normals = normalLabels(table, merged, choice, inherited);
  if (normals.length < 2) return { table, column, labels: merged, normal: normals[0] };
  const normal = normals.find((label) => isUsualNormal(label) && !label.includes("=")) ?? NORMAL;
  return { table, column, labels: renameLevels(merged, (label) => (normals.includes(label) ? normal : label)), normal };
}
