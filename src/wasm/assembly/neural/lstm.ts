import { addAt, exp, plusProduct } from "../shared/simd";

function sigmoid(x: v128): v128 {
  return f32x4.div(f32x4.splat(1), f32x4.add(f32x4.splat(1), inline.always(exp(f32x4.neg(x)))));
}

function tanh(x: v128): v128 {
  return plusProduct(f32x4.splat(-1), f32x4.splat(2), inline.always(sigmoid(f32x4.add(x, x))));
}

function sigmoidSlope(value: v128): v128 {
  return f32x4.sub(value, f32x4.mul(value, value));
}

function tanhSlope(value: v128): v128 {
  return f32x4.sub(f32x4.splat(1), f32x4.mul(value, value));
}

export function lstmCell(state: usize, kept: usize, gates: usize, previous: usize, count: usize): void {
  const block = count << 2;
  for (let at: usize = 0; at < 2 * block; at += 16) {
    v128.store(kept + at, inline.always(sigmoid(v128.load(gates + at))));
  }
  for (let at: usize = 2 * block; at < 3 * block; at += 16) {
    v128.store(kept + at, inline.always(tanh(v128.load(gates + at))));
    v128.store(kept + at + block, inline.always(sigmoid(v128.load(gates + at + block))));
  }
  for (let at: usize = 0; at < block; at += 16) {
    const remembered = f32x4.mul(v128.load(kept + block + at), v128.load(previous + block + at));
    const cell = plusProduct(remembered, v128.load(kept + at), v128.load(kept + 2 * block + at));
    const shown = inline.always(tanh(cell));
    v128.store(kept + 4 * block + at, shown);
    v128.store(state + at, f32x4.mul(v128.load(kept + 3 * block + at), shown));
    v128.store(state + block + at, cell);
  }
}

export function lstmCellBackward(
  dGates: usize,
  dPrevious: usize,
  dState: usize,
  kept: usize,
  previous: usize,
  count: usize,
): void {
  const block = count << 2;
  for (let at: usize = 0; at < block; at += 16) {
    const input = v128.load(kept + at);
    const forget = v128.load(kept + block + at);
    const candidate = v128.load(kept + 2 * block + at);
    const output = v128.load(kept + 3 * block + at);
    const shown = v128.load(kept + 4 * block + at);
    const dHidden = v128.load(dState + at);
    const dCell = plusProduct(v128.load(dState + block + at), f32x4.mul(dHidden, output), tanhSlope(shown));
    addAt(dGates + at, f32x4.mul(f32x4.mul(dCell, candidate), sigmoidSlope(input)));
    addAt(dGates + block + at, f32x4.mul(f32x4.mul(dCell, v128.load(previous + block + at)), sigmoidSlope(forget)));
    addAt(dGates + 2 * block + at, f32x4.mul(f32x4.mul(dCell, input), tanhSlope(candidate)));
    addAt(dGates + 3 * block + at, f32x4.mul(f32x4.mul(dHidden, shown), sigmoidSlope(output)));
    addAt(dPrevious + block + at, f32x4.mul(dCell, forget));
  }
}
