import { addAt, exp, laneSum, plusProduct } from "../shared/simd";

export function biasBackward(dBiases: usize, dOut: usize, rectified: usize, rows: usize, columns: usize): void {
  const zero = f32x4.splat(0);
  let at: usize = 0;
  for (let row: usize = 0; row < rows; row++, dBiases += 4) {
    let total = zero;
    for (const end = at + (columns << 2); at < end; at += 16) {
      let gradient = v128.load(dOut + at);
      if (rectified) {
        gradient = v128.and(gradient, f32x4.gt(v128.load(rectified + at), zero));
        v128.store(dOut + at, gradient);
      }
      total = f32x4.add(total, gradient);
    }
    store<f32>(dBiases, load<f32>(dBiases) + laneSum(total));
  }
}

/** The sum of a × b over the offsets from `first` up to `end`, `step` bytes apart. */
function dot(a: usize, b: usize, first: usize, end: usize, step: usize): v128 {
  let sum = f32x4.splat(0);
  for (let at = first; at < end; at += step) sum = plusProduct(sum, v128.load(a + at), v128.load(b + at));
  return sum;
}

export function softmax(out: usize, x: usize, vectors: usize, size: usize, lanes: usize): void {
  const step = lanes << 2;
  for (let start: usize = 0, end = size * step; vectors > 0; vectors--, start = end, end += size * step) {
    for (let first = start; first < start + step; first += 16) {
      let largest = v128.load(x + first);
      for (let at = first + step; at < end; at += step) largest = f32x4.pmax(largest, v128.load(x + at));
      let sum = f32x4.splat(0);
      for (let at = first; at < end; at += step) {
        const power = inline.always(exp(f32x4.sub(v128.load(x + at), largest)));
        v128.store(out + at, power);
        sum = f32x4.add(sum, power);
      }
      const scale = f32x4.div(f32x4.splat(1), sum);
      for (let at = first; at < end; at += step) v128.store(out + at, f32x4.mul(v128.load(out + at), scale));
    }
  }
}

export function softmaxBackward(dX: usize, dOut: usize, out: usize, vectors: usize, size: usize, lanes: usize): void {
  const step = lanes << 2;
  for (let start: usize = 0, end = size * step; vectors > 0; vectors--, start = end, end += size * step) {
    for (let first = start; first < start + step; first += 16) {
      const mean = inline.always(dot(dOut, out, first, end, step));
      for (let at = first; at < end; at += step) {
        addAt(dX + at, f32x4.mul(v128.load(out + at), f32x4.sub(v128.load(dOut + at), mean)));
      }
    }
  }
}

/** The small term keeps the gradient finite at the zero vector. */
function lengthOf(square: v128): v128 {
  return f32x4.sqrt(f32x4.add(square, f32x4.splat(1e-9)));
}

export function squash(out: usize, x: usize, vectors: usize, size: usize, lanes: usize, knee: f32): void {
  const step = lanes << 2;
  for (let start: usize = 0, end = size * step; vectors > 0; vectors--, start = end, end += size * step) {
    for (let first = start; first < start + step; first += 16) {
      const square = inline.always(dot(x, x, first, end, step));
      const scale = f32x4.div(lengthOf(square), f32x4.add(square, f32x4.splat(knee)));
      for (let at = first; at < end; at += step) v128.store(out + at, f32x4.mul(v128.load(x + at), scale));
    }
  }
}

export function squashBackward(
  dX: usize,
  dOut: usize,
  x: usize,
  vectors: usize,
  size: usize,
  lanes: usize,
  knee: f32,
): void {
  const step = lanes << 2;
  for (let start: usize = 0, end = size * step; vectors > 0; vectors--, start = end, end += size * step) {
    for (let first = start; first < start + step; first += 16) {
      const square = inline.always(dot(x, x, first, end, step));
      const length = lengthOf(square);
      const divisor = f32x4.add(square, f32x4.splat(knee));
      const scale = f32x4.div(length, divisor);
      // Twice the derivative of `scale` with respect to `square`.
      const slope = f32x4.div(f32x4.sub(f32x4.div(f32x4.splat(1), length), f32x4.add(scale, scale)), divisor);
      const along = f32x4.mul(slope, inline.always(dot(dOut, x, first, end, step)));
      for (let at = first; at < end; at += step) {
        addAt(dX + at, plusProduct(f32x4.mul(v128.load(dOut + at), scale), v128.load(x + at), along));
      }
    }
  }
}
