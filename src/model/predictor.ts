/** Encoded rows, as learners and predictors see them. */
export interface Features {
  readonly rows: number;
  /** One array for each feature. NaN marks a missing value or an unseen category; nothing is infinite. */
  readonly columns: readonly Float32Array[];
  /** For each feature, 0 if it is a quantity, or the number of categories if its values are codes 0, 1, 2... */
  readonly categoryCounts: readonly number[];
}

export type StoredArray = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** What a model file can hold: JSON, with typed arrays allowed anywhere. */
export type Stored =
  null | boolean | number | string | StoredArray | readonly Stored[] | { readonly [key: string]: Stored | undefined };

/** Parts a predictor's output for a class among the features. */
export interface Explainer {
  /** How, in words that can follow "by". */
  readonly method: string;
  /** What the parts add up to. */
  readonly unit: "probability" | "log-odds" | "raw score" | "score in the part of the model that gives it";
  /** Row after row: one contribution for each feature, and then the base that they start from. */
  explain(features: Features, classIndex: number): Float32Array;
}

/** The fitted, immutable part of a model: encoded rows in, class probabilities out. */
export interface Predictor {
  /** The file `KIND.predictor.ts` under this folder restores it. */
  readonly kind: string;
  /** One probability for each class, row after row. */
  predict(features: Features): Float32Array;
  /** How far each feature moved one row's score for one class, where the model can say. */
  contributions?(features: Features, row: number, classIndex: number): Float32Array;
  /** Where the model can do better than an estimate from its predictions. `explainerOf` is for those that it holds. */
  explainer?(explainerOf: (part: Predictor) => Explainer): Explainer;
  /** Each feature's share of what was learned, summing to 1, where the model can say. */
  readonly importances?: Float32Array;
  store(): Stored;
}

export interface PredictorShape {
  readonly featureCount: number;
  readonly classCount: number;
}

/** The default export of a `KIND.predictor.ts` file. `stored` is untrusted: check every length and index. */
export type RestorePredictor = (stored: unknown, shape: PredictorShape) => Predictor | Promise<Predictor>;
