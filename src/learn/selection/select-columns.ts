import type { Table } from "../../table/table.ts";
import { DEFAULT_SEED } from "../pipeline.ts";
import { type PrepareOptions, prepareTable } from "../prepare.ts";
import type { GivenSettings } from "../settings.ts";
import { type FeatureSelection, selectFeatures } from "./select.ts";

export interface SelectOptions extends PrepareOptions {
  method: string;
  settings?: GivenSettings;
  seed?: number;
}

export interface ColumnSelection extends FeatureSelection {
  /** The name of each feature. */
  readonly columns: readonly string[];
  readonly selectedColumns: readonly string[];
}

/** Ranks and chooses among the columns that training on `table` would use. */
export async function selectColumns(table: Table, options: SelectOptions): Promise<ColumnSelection> {
  const { method, settings, seed = DEFAULT_SEED } = options;
  const prepared = prepareTable(table, options);
  const selection = await selectFeatures(prepared.data, method, { ...options, seed }, settings);
  const columns = prepared.columns.map(({ name }) => name);
  return { ...selection, columns, selectedColumns: selection.selected.map((feature) => columns[feature]) };
}
