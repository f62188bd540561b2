/** The chance that Student's t is further from 0 than `t`. For whole degrees of freedom it is a finite series. */
export function tTail(t: number, freedom: number): number {
  const angle = Math.atan(Math.abs(t) / Math.sqrt(freedom));
  const odd = freedom % 2;
  let sum = 0;
  for (let n = odd, term = Math.cos(angle) ** odd; n <= freedom - 2; n += 2) {
    sum += term;
    term *= (Math.cos(angle) ** 2 * (n + 1)) / (n + 2);
  }
  return Math.max(0, 1 - (odd ? ((angle + Math.sin(angle) * sum) * 2) / Math.PI : Math.sin(angle) * sum));
}

/** How many standard errors a 95% interval reaches each way. */
export function tReach(freedom: number): number {
  let [low, high] = [1, 13];
  while (high - low > 1e-9) {
    const middle = (low + high) / 2;
    if (tTail(middle, freedom) > 0.05) low = middle;
    else high = middle;
  }
  return high;
}

/** McNemar's exact test, from the rows that only the first of two models gets right, and only the second. */
export function mcNemar(onlyFirst: number, onlySecond: number): number {
  const rows = onlyFirst + onlySecond;
  let tail = 0;
  for (let count = 0, logChance = -rows * Math.LN2; count <= Math.min(onlyFirst, onlySecond); count++) {
    tail += Math.exp(logChance);
    logChance += Math.log((rows - count) / (count + 1));
  }
  return Math.min(1, 2 * tail);
}

/** Holm's correction of several p-values, in their order. NaN stays. */
export function holm(values: readonly number[]): number[] {
  const sorted = values.filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  const raised = sorted.map((value, rank) => value * (sorted.length - rank));
  return values.map((value) =>
    value >= 0 ? Math.min(1, Math.max(...raised.slice(0, sorted.indexOf(value) + 1))) : NaN,
  );
}
