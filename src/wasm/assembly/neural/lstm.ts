import { addAt, exp, plusProduct } from "../shared/simd";

const SIGMOID: f32 = 1;
const TANH: f32 = 2;

/**
 * tanh(x) is 2 × sigmoid(2x) - 1, so `gain` picks the function. Short loops that test at their end keep their constants
 * in registers, and the processor overlaps their rounds better.
 */
function activate(out: usize, x: usize, bytes: usize, gain: f32): void {
  const factor = f32x4.splat(-gain);
  let at: usize = 0;
  do {
    v128.store(out + at, inline.always(exp(f32x4.mul(v128.load(x + at), factor))));
    at += 16;
  } while (at < bytes);
  at = 0;
  do {
    const divisor = f32x4.add(f32x4.splat(1), v128.load(out + at));
    v128.store(out + at, f32x4.add(f32x4.splat(1 - gain), f32x4.div(f32x4.splat(gain), divisor)));
    at += 16;
  } while (at < bytes);
}

function sigmoidSlope(value: v128): v128 {
  return f32x4.sub(value, f32x4.mul(value, value));
}

function tanhSlope(value: v128): v128 {
  return f32x4.sub(f32x4.splat(1), f32x4.mul(value, value));
}

export function lstmCell(state: usize, kept: usize, gates: usize, previous: usize, count: usize): void {
  const block = count << 2;
  activate(kept, gates, 2 * block, SIGMOID);
  activate(kept + 2 * block, gates + 2 * block, block, TANH);
  activate(kept + 3 * block, gates + 3 * block, block, SIGMOID);
  for (let at: usize = 0; at < block; at += 16) {
    const remembered = f32x4.mul(v128.load(kept + block + at), v128.load(previous + block + at));
    v128.store(state + block + at, plusProduct(remembered, v128.load(kept + at), v128.load(kept + 2 * block + at)));
  }
  activate(kept + 4 * block, state + block, block, TANH);
  for (let at: usize = 0; at < block; at += 16) {
    v128.store(state + at, f32x4.mul(v128.load(kept + 3 * block + at), v128.load(kept + 4 * block + at)));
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
    v128.store(dGates + at, f32x4.mul(f32x4.mul(dCell, candidate), sigmoidSlope(input)));
    v128.store(
      dGates + block + at,
      f32x4.mul(f32x4.mul(dCell, v128.load(previous + block + at)), sigmoidSlope(forget)),
    );
    v128.store(dGates + 2 * block + at, f32x4.mul(f32x4.mul(dCell, input), tanhSlope(candidate)));
    v128.store(dGates + 3 * block + at, f32x4.mul(f32x4.mul(dHidden, shown), sigmoidSlope(output)));
    addAt(dPrevious + block + at, f32x4.mul(dCell, forget));
  }
}
