export { fisherScores } from "./fisher.ts";
export { SELECTION_METHODS, type SelectionMethod } from "./methods.ts";
export { type FeatureSelection, selectFeatures } from "./select.ts";
export { type ColumnSelection, type SelectOptions, selectColumns } from "./select-columns.ts";
