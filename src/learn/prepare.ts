import type { RunOptions } from "../core/run-options.ts";
import { encodeTable, modelColumn } from "../model/encoding.ts";
import type { Labelling, ModelColumn } from "../model/model.ts";
import { asText, renameLevels, requireColumn } from "../table/columns.ts";
import type { Table, TextColumn } from "../table/table.ts";
import type { TrainingSet } from "./learner.ts";

export interface PrepareOptions extends RunOptions {
  /** The column that holds the class; found by name when absent. */
  label?: string;
  /** The label that means "no attack"; found by name when absent. */
  normal?: string;
  /** Two classes: normal and attack. */
  binary?: boolean;
  /** One class for each attack family of a known data set. */
  families?: boolean;
  /** Columns to use although they would be left out. */
  keep?: readonly string[];
  /** Further columns to leave out. */
  drop?: readonly string[];
  /** The flow profile that the rows were metered with, where it cannot be recognised. */
  profile?: string;
}

/** A labelled table, ready for any learner. Row `i` of `data` is row `i` of the table. */
export interface PreparedTable {
  readonly data: TrainingSet;
  readonly columns: readonly ModelColumn[];
  readonly classes: readonly string[];
  readonly normalClass?: string;
  /** Each row's attack family; its label where no families are known. */
  readonly families: TextColumn;
  readonly labelling: Labelling;
  readonly profile?: string;
  readonly dataSet?: string;
  readonly source: string;
}

export function prepareTable(table: Table, options: PrepareOptions = {}): PreparedTable {
  const label = requireColumn(table, options.label ?? "label");
  const labels = renameLevels(asText(label), (level) => level);
  const columns = table.columns.filter((column) => column !== label).map(modelColumn);
  const normal = labels.levels.findIndex((level) => /^(normal|benign|legitimate)$/i.test(level));
  const features = encodeTable(columns, table, options);
  return {
    data: {
      features,
      labels: labels.codes,
      classCount: labels.levels.length,
      normalClass: normal < 0 ? undefined : normal,
    },
    columns,
    classes: labels.levels,
    normalClass: labels.levels[normal],
    families: labels,
    labelling: { column: label.name, grouping: "labels" },
    profile: options.profile,
    source: table.source,
  };
}
