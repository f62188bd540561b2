import type { Predictor, Stored } from "./predictor.ts";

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
}

/** What `weir train` writes and every other command runs. */
export interface Model {
  readonly columns: readonly ModelColumn[];
  readonly classes: readonly string[];
  /** The class that means "no attack", where there is one. */
  readonly normalClass?: string;
  /** Which extractor gives the columns their meaning, such as `cic-v4` or `host-windows`. */
  readonly profile?: string;
  readonly predictor: Predictor;
  readonly provenance: Provenance;
  /** What the model's user adds, under its own key and checked by it: a detector's thresholds, for example. */
  readonly attachments: { readonly [key: string]: Stored };
}
