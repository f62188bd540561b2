import type { Labelling, Model, Provenance } from "./model.ts";

export interface ModelDescription extends Provenance {
  type: "model";
  classes: readonly string[];
  normalClass?: string;
  profile?: string;
  labelling?: Labelling;
  /** In the model's order. `importance` is a share of 1, where the learner gives one. */
  columns: { name: string; categories?: readonly string[]; importance?: number }[];
}

export function describeModel({
  provenance,
  classes,
  normalClass,
  profile,
  labelling,
  ...model
}: Model): ModelDescription {
  const columns = model.columns.map((column, at) => ({ ...column, importance: model.predictor.importances?.[at] }));
  return { type: "model", ...provenance, classes, normalClass, profile, labelling, columns };
}
