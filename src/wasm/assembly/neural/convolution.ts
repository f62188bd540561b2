import { laneSum, plusProduct } from "../shared/simd";

// Convolution, ReLU and pooling run as one step, so the unpooled maps are never written to memory.

function filterAt(at: usize, step: usize, first: v128, second: v128, third: v128): v128 {
  const partial = plusProduct(f32x4.mul(first, v128.load(at)), second, v128.load(at + step));
  return plusProduct(partial, third, v128.load(at + 2 * step));
}

export function convolvePool(
  out: usize,
  x: usize,
  weights: usize,
  biases: usize,
  filters: usize,
  pools: usize,
  lanes: usize,
): void {
  const step = lanes << 2;
  for (; filters > 0; filters--, weights += 12, biases += 4) {
    const first = v128.load32_splat(weights);
    const second = v128.load32_splat(weights, 4);
    const third = v128.load32_splat(weights, 8);
    const bias = v128.load32_splat(biases);
    for (let start = x; start < x + 2 * pools * step; start += 2 * step) {
      for (let at = start; at < start + step; at += 16, out += 16) {
        const left = inline.always(filterAt(at, step, first, second, third));
        const right = inline.always(filterAt(at + step, step, first, second, third));
        v128.store(out, f32x4.pmax(f32x4.add(f32x4.pmax(left, right), bias), f32x4.splat(0)));
      }
    }
  }
}

function addLanes(at: usize, values: v128): void {
  store<f32>(at, load<f32>(at) + laneSum(values));
}

export function convolvePoolBackward(
  dWeights: usize,
  dBiases: usize,
  dOut: usize,
  out: usize,
  x: usize,
  weights: usize,
  filters: usize,
  pools: usize,
  lanes: usize,
): void {
  const step = lanes << 2;
  for (; filters > 0; filters--, weights += 12, dWeights += 12, dBiases += 4) {
    const first = v128.load32_splat(weights);
    const second = v128.load32_splat(weights, 4);
    const third = v128.load32_splat(weights, 8);
    let dFirst = f32x4.splat(0);
    let dSecond = dFirst;
    let dThird = dFirst;
    let dBias = dFirst;
    for (let start = x; start < x + 2 * pools * step; start += 2 * step) {
      for (let at = start; at < start + step; at += 16, out += 16, dOut += 16) {
        const gradient = v128.and(v128.load(dOut), f32x4.gt(v128.load(out), f32x4.splat(0)));
        const x0 = v128.load(at);
        const x1 = v128.load(at + step);
        const x2 = v128.load(at + 2 * step);
        const x3 = v128.load(at + 3 * step);
        const left = plusProduct(plusProduct(f32x4.mul(first, x0), second, x1), third, x2);
        const right = plusProduct(plusProduct(f32x4.mul(first, x1), second, x2), third, x3);
        const toRight = v128.and(gradient, f32x4.gt(right, left));
        const toLeft = v128.xor(gradient, toRight);
        dFirst = f32x4.add(dFirst, plusProduct(f32x4.mul(toLeft, x0), toRight, x1));
        dSecond = f32x4.add(dSecond, plusProduct(f32x4.mul(toLeft, x1), toRight, x2));
        dThird = f32x4.add(dThird, plusProduct(f32x4.mul(toLeft, x2), toRight, x3));
        dBias = f32x4.add(dBias, gradient);
      }
    }
    addLanes(dWeights, dFirst);
    addLanes(dWeights + 4, dSecond);
    addLanes(dWeights + 8, dThird);
    addLanes(dBiases, dBias);
  }
}
