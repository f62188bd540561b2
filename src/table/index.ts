export { findColumn, tableColumns, tableRows, textColumn } from "./columns.ts";
export { type ColumnDescription, describeTable, type TableDescription } from "./describe-table.ts";
export type { LabelRules } from "./label-rules.ts";
export { type ReadOptions, readTable } from "./read-table.ts";
export type { Column, NumberColumn, Table, TextColumn } from "./table.ts";
