// Each gives NaN for no values.

export const mean = (values: readonly number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / values.length;

export function deviation(values: readonly number[]): number {
  const middle = mean(values);
  return Math.sqrt(mean(values.map((value) => (value - middle) ** 2)));
}

/** Sorts the values once, and gives the quantile of any share. */
export function quantiles(values: readonly number[]): (share: number) => number {
  const sorted = values.toSorted((a, b) => a - b);
  return (share) => sorted[Math.floor(share * sorted.length)] ?? Number.NaN;
}

export const shareOf = (values: readonly number[], holds: (value: number) => boolean): number =>
  values.filter(holds).length / values.length;

export const distinctShare = (values: readonly number[]): number => new Set(values).size / values.length;

/** The share of a text's characters that a global pattern matches. */
export const characterShare = (text: string, pattern: RegExp): number =>
  1 - text.replace(pattern, "").length / (text.length || 1);

export const percent = (share: number): string => `${Math.round(100 * share)}%`;
