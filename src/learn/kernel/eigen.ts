import type { Random } from "../../core/random.ts";
import { addScaled, dot } from "../vectors.ts";

/** Below this share of its length, what remains of a Lanczos vector is rounding error. */
const EXHAUSTED = 1e-6;
const MOST_SWEEPS = 60;
/** Beside the largest on the diagonal, a value this small off it counts as 0. */
const NEGLIGIBLE = 1e-13;
/** The leading pairs settle first, so the basis is larger than the number wanted. */
const [STEPS_PER_PAIR, SPARE_STEPS] = [3, 60];

export interface Eigenpair {
  readonly value: number;
  readonly vector: Float64Array;
}

/** Removes the basis's directions from `vector`, twice for accuracy, and returns the length that is left. */
function orthogonalise(vector: Float64Array, basis: readonly Float64Array[]): number {
  for (let pass = 0; pass < 2; pass++) for (const known of basis) addScaled(vector, -dot(vector, known), known);
  return Math.sqrt(dot(vector, vector));
}

function rotate(a: Float64Array, b: Float64Array, cosine: number, sine: number): void {
  for (let at = 0; at < a.length; at++) {
    const first = a[at];
    a[at] = cosine * first + sine * b[at];
    b[at] = cosine * b[at] - sine * first;
  }
}

/** One implicit QR step with Wilkinson's shift, on the rows from `low` to `high` of a tridiagonal matrix. */
function sweep(diagonal: number[], beside: number[], vectors: Float64Array[], low: number, high: number): void {
  const half = (diagonal[high - 1] - diagonal[high]) / 2;
  const shift =
    diagonal[high] - beside[high - 1] ** 2 / (half + (half < 0 ? -1 : 1) * Math.hypot(half, beside[high - 1]));
  let lead = diagonal[low] - shift;
  let bulge = beside[low];
  for (let row = low; row < high; row++) {
    const length = Math.hypot(lead, bulge);
    const [cosine, sine] = length > 0 ? [lead / length, bulge / length] : [1, 0];
    const [upper, lower, between] = [diagonal[row], diagonal[row + 1], beside[row]];
    if (row > low) beside[row - 1] = length;
    diagonal[row] = cosine ** 2 * upper + 2 * cosine * sine * between + sine ** 2 * lower;
    diagonal[row + 1] = upper + lower - diagonal[row];
    beside[row] = cosine * sine * (lower - upper) + (cosine ** 2 - sine ** 2) * between;
    lead = beside[row];
    if (row + 1 < high) {
      bulge = sine * beside[row + 1];
      beside[row + 1] *= cosine;
    }
    rotate(vectors[row], vectors[row + 1], cosine, sine);
  }
}

/** Turns `diagonal` into the eigenvalues and `vectors`, the matrix's basis, into the eigenvectors. */
async function diagonalise(diagonal: number[], beside: number[], vectors: Float64Array[], pace: () => Promise<void>) {
  const negligible = NEGLIGIBLE * Math.max(...diagonal.map(Math.abs));
  for (let high = diagonal.length - 1; high > 0; high--) {
    for (let sweeps = 0; sweeps < MOST_SWEEPS && Math.abs(beside[high - 1]) > negligible; sweeps++) {
      let low = high - 1;
      while (low > 0 && Math.abs(beside[low - 1]) > negligible) low--;
      sweep(diagonal, beside, vectors, low, high);
    }
    await pace();
  }
}

/** The largest eigenpairs of a symmetric matrix, known by its product with a vector, by the Lanczos method. */
export async function leadingEigenpairs(
  multiply: (vector: Float64Array) => Float64Array,
  size: number,
  count: number,
  random: Random,
  pace: () => Promise<void>,
): Promise<Eigenpair[]> {
  const basis: Float64Array[] = [];
  const diagonal: number[] = [];
  const beside: number[] = [];
  let next: Float64Array = new Float64Array(size);
  while (basis.length < Math.min(size, STEPS_PER_PAIR * count + SPARE_STEPS)) {
    const before = Math.sqrt(dot(next, next));
    let length = orthogonalise(next, basis);
    const exhausted = length <= EXHAUSTED * before;
    if (basis.length > 0) beside.push(exhausted ? 0 : length);
    if (exhausted) {
      next = next.map(() => random.normal());
      length = orthogonalise(next, basis);
    }
    const vector = next.map((value) => value / length);
    basis.push(vector);
    next = multiply(vector);
    diagonal.push(dot(next, vector));
    await pace();
  }
  await diagonalise(diagonal, beside, basis, pace);
  const pairs = basis.map((vector, index) => ({ value: diagonal[index], vector }));
  return pairs.sort((a, b) => b.value - a.value).slice(0, count);
}
