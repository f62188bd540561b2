import type { RunOptions } from "../core/run-options.ts";
import type { Model } from "../model/model.ts";
import type { Table } from "../table/table.ts";

/** Adds the columns that a model computes for itself, such as a phishing model's features of a URL. */
export async function tableForModel(_model: Model, table: Table, _options: RunOptions = {}): Promise<Table> {
  return table;
}
