/** One figure over several folds or seeds. */
export interface Spread {
  readonly mean: number;
  /** The sample standard deviation; 0 for a single value. */
  readonly deviation: number;
  readonly min: number;
  readonly max: number;
  readonly values: readonly number[];
}

/** NaN stands for a figure that a fold could not give, and is left out of the summary. */
export function spreadOf(values: readonly number[]): Spread {
  const known = values.filter((value) => !Number.isNaN(value));
  if (known.length === 0) return { mean: NaN, deviation: NaN, min: NaN, max: NaN, values };
  const mean = known.reduce((sum, value) => sum + value, 0) / known.length;
  const squares = known.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  const deviation = Math.sqrt(squares / Math.max(1, known.length - 1));
  return { mean, deviation, min: Math.min(...known), max: Math.max(...known), values };
}
