/** The Legendre polynomial of a degree at x, and its slope there. */
function legendre(degree: number, x: number): [value: number, slope: number] {
  let [before, value] = [1, x];
  for (let n = 2; n <= degree; n++) [before, value] = [value, ((2 * n - 1) * x * value - (n - 1) * before) / n];
  return [value, (degree * (x * value - before)) / (x * x - 1)];
}

/** `count` points and then their weights, which integrate any polynomial of degree under 2 × `count` from 0 to 1. */
export function gaussRule(count: number): Float64Array {
  const rule = new Float64Array(2 * count);
  for (let at = 0; at < count; at++) {
    let x = Math.cos((Math.PI * (at + 0.75)) / (count + 0.5));
    for (let step = 0; step < 8; step++) {
      const [value, slope] = legendre(count, x);
      x -= value / slope;
    }
    rule[at] = (1 - x) / 2;
    rule[count + at] = 1 / ((1 - x * x) * legendre(count, x)[1] ** 2);
  }
  return rule;
}
