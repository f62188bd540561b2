import type { GivenSettings } from "../learn/settings.ts";
import type { Criterion } from "../metrics/scores.ts";
import type { Spread } from "../metrics/spread.ts";
import type { Sourced } from "../table/table.ts";
import type { Assessment } from "./assessment.ts";
import type { Estimate, PairedTest } from "./estimates.ts";
import type { FeatureImportance, TrainingHistory } from "./evaluate-model.ts";
import type { Figures } from "./figures.ts";
import type { Protocol } from "./protocol.ts";
import type { TrialSummary } from "./trials.ts";

/** One learner at one grid point, over all the splits. */
export interface ComparisonEntry {
  readonly name: string;
  /** The candidate's name without its grid point, and that point. */
  readonly candidate: string;
  readonly point: GivenSettings;
  /** What a nested search chose in each split. */
  readonly chosen?: readonly string[];
  /** Each spread's `values` follow the comparison's `splits`. */
  readonly figures: Figures<Spread>;
  /** The figures as reported: the means of `figures` or, if the comparison is `pooled`, over all test rows together. */
  readonly estimates: Figures<Estimate>;
  /** All test rows of the first repeat, scored together. */
  readonly pooled: Assessment;
  readonly importances: readonly FeatureImportance[];
  /** From the first split. */
  readonly history: TrainingHistory;
}

export interface Comparison extends Sourced {
  readonly dataSet?: string;
  readonly rows: number;
  readonly split: NonNullable<Protocol["split"]> | "test-table";
  readonly splits: readonly TrialSummary[];
  /** Whether the folds are too unlike for a mean over them. */
  readonly pooled: boolean;
  /** Whether every entry is scored as attack against normal, whatever its classes. */
  readonly binary: boolean;
  readonly criterion: Criterion;
  /** The name of the entry with the highest estimate by `criterion`. */
  readonly best: string;
  /** Each other entry against that one. */
  readonly pairedTests: readonly PairedTest[];
  readonly entries: readonly ComparisonEntry[];
  readonly baseline: ComparisonEntry;
  /** The entries that could not be fitted in some split, such as a network that diverged. */
  readonly failures: readonly { readonly name: string; readonly reason: string }[];
}

export const CRITERION_FIGURES = { mcc: "mcc", accuracy: "accuracy", "macro-f1": "macroF1" } as const;
