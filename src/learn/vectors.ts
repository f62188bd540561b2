export function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at] * b[at];
  return sum;
}

/** Changes `into`, and returns it. */
export function addScaled(into: Float64Array, factor: number, from: Float64Array): Float64Array {
  for (let at = 0; at < into.length; at++) into[at] += factor * from[at];
  return into;
}
