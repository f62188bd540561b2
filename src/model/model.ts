import type { FlowTimeouts } from "../core/flow-timeouts.ts";
import type { LabelRules } from "../table/label-rules.ts";
import type { Units } from "../table/units.ts";
import type { Predictor, Stored } from "./predictor.ts";

/** The class of the rows that a model finds unlike its normal ones, without knowing them for an attack. */
export const ANOMALY_CLASS = "anomaly";

/** One input of a model. Tables bind to it by name. */
export interface ModelColumn {
  readonly name: string;
  /** The categories seen in training, in code order; absent for a quantity. */
  readonly categories?: readonly string[];
}

export interface Provenance {
  readonly learner: string;
  readonly settings: { readonly [name: string]: Stored };
  readonly seed: number;
  readonly rows: number;
  readonly sources: readonly string[];
  /** The steps that ran before the learner, such as `select`, with their settings. */
  readonly steps?: { readonly [name: string]: Stored | undefined };
  /** The known data set that the rows came from. */
  readonly dataSet?: string;
}

/** How the training table's labels became classes, so that a test table's can be treated alike. */
export interface Labelling {
  readonly column: string;
  readonly grouping: "labels" | "families" | "binary";
  /** The label that was named or found to mean "no attack". */
  readonly normal?: string;
  readonly rules?: LabelRules;
}

/** Where a model calls a row an attack, in place of taking the likeliest class. */
export interface Threshold {
  /** A row is an attack if one minus its probability of the normal class is above this. */
  readonly attackScore: number;
  /** The rate that it was fitted for, and on how many normal rows that training did not see. */
  readonly falseAlarmRate: number;
  readonly validationRows: number;
}

/** Fingerprints of training rows, from which `evaluate` tells how many test rows the model has seen. */
export interface SeenRows {
  /** Sorted. */
  readonly hashes: Uint32Array;
  /** Every training row whose fingerprint is at most this is listed; 2^32 - 1 when all are. */
  readonly ceiling: number;
}

/** What `weir train` writes and every other command runs. */
export interface Model {
  readonly columns: readonly ModelColumn[];
  readonly classes: readonly string[];
  /** The class that means "no attack", where there is one. */
  readonly normalClass?: string;
  /** Which extractor gives the columns their meaning, such as `cic-v4` or `host-windows`. */
  readonly profile?: string;
  /** Those that the profile metered the training rows with, if not its usual ones. */
  readonly timeouts?: FlowTimeouts;
  /** The units of CICFlowMeter's columns, where no profile says. */
  readonly units?: Units;
  readonly labelling?: Labelling;
  readonly threshold?: Threshold;
  readonly seenRows?: SeenRows;
  readonly predictor: Predictor;
  readonly provenance: Provenance;
  /** What the model's user adds, under its own key and checked by it: a detector's thresholds, for example. */
  readonly attachments: { readonly [key: string]: Stored };
}
