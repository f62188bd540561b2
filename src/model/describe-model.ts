import { basename } from "node:path";
import { formatCount } from "../core/format-count.ts";
import { formatNumber } from "../table/cells.ts";
import type { Sourced } from "../table/table.ts";
import type { Labelling, Model, Provenance, Threshold } from "./model.ts";

export interface ModelDescription extends Provenance {
  type: "model";
  classes: readonly string[];
  normalClass?: string;
  profile?: string;
  labelling?: Labelling;
  threshold?: Threshold;
  timeouts?: Model["timeouts"];
  /** In the model's order. `importance` is a share of 1, where the learner gives one. */
  columns: { name: string; categories?: readonly string[]; importance?: number }[];
}

export function describeModel({
  provenance,
  classes,
  normalClass,
  profile,
  labelling,
  threshold,
  timeouts,
  ...model
}: Model): ModelDescription {
  const columns = model.columns.map((column, at) => ({ ...column, importance: model.predictor.importances?.[at] }));
  return { type: "model", ...provenance, classes, normalClass, profile, labelling, threshold, timeouts, columns };
}

/** A table's files without their folders, whose names can be private when results are passed around. */
export function fileNames({ source, sources = [source] }: Sourced): string[] {
  return sources.map((path) => basename(path));
}

export function assignments(values: object = {}): string {
  return Object.entries(values)
    .flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${typeof value === "object" ? JSON.stringify(value) : value}`,
    )
    .join(" ");
}

export function describeThreshold({ attackScore, falseAlarmRate, validationRows }: Threshold): string {
  const rate = `${Number((100 * falseAlarmRate).toPrecision(6))}% false alarms`;
  return `attack scores above ${formatNumber(attackScore)}, for ${rate} on ${formatCount(validationRows)} held-out normal rows`;
}

/** How a model was trained, as labels with their texts. A text may be empty. */
export function trainingFacts({ settings, steps, seed, rows, sources }: Provenance): string[][] {
  return [
    ["Settings", assignments(settings)],
    ["Steps", assignments(steps)],
    ["Seed", `${seed}`],
    ["Trained on", `${formatCount(rows)} rows of ${sources.join(", ")}`],
  ];
}
