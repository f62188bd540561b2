import { plusProduct } from "../shared/simd";

// `loops` holds three loops, outermost first. Each is a count and the steps in bytes through out, a and b.
const LOOP_BYTES = 16;

function countOf(loop: usize): u32 {
  return load<u32>(loop);
}

function offsetAt(loops: usize, operand: usize, outer: u32, middle: u32): usize {
  const step = loops + 4 + (operand << 2);
  return outer * load<u32>(step) + middle * load<u32>(step, LOOP_BYTES);
}

/** Runs the innermost loop on 16 lanes. While it stays on one element of `out`, the sums stay in registers. */
function sumAlong(out: usize, a: usize, b: usize, loop: usize, add: bool): void {
  const aStep = load<u32>(loop, 8);
  const bStep = load<u32>(loop, 12);
  let sum0 = add ? v128.load(out) : f32x4.splat(0);
  let sum1 = add ? v128.load(out, 16) : f32x4.splat(0);
  let sum2 = add ? v128.load(out, 32) : f32x4.splat(0);
  let sum3 = add ? v128.load(out, 48) : f32x4.splat(0);
  for (let left = countOf(loop); left > 0; left--, a += aStep, b += bStep) {
    sum0 = plusProduct(sum0, v128.load(a), v128.load(b));
    sum1 = plusProduct(sum1, v128.load(a, 16), v128.load(b, 16));
    sum2 = plusProduct(sum2, v128.load(a, 32), v128.load(b, 32));
    sum3 = plusProduct(sum3, v128.load(a, 48), v128.load(b, 48));
  }
  v128.store(out, sum0);
  v128.store(out, sum1, 16);
  v128.store(out, sum2, 32);
  v128.store(out, sum3, 48);
}

/** Runs the innermost loop on 16 lanes when it moves through `out` and stays on one element of `b`. */
function scaleAlong(out: usize, a: usize, b: usize, loop: usize, add: bool): void {
  const outStep = load<u32>(loop, 4);
  const aStep = load<u32>(loop, 8);
  const b0 = v128.load(b);
  const b1 = v128.load(b, 16);
  const b2 = v128.load(b, 32);
  const b3 = v128.load(b, 48);
  const zero = f32x4.splat(0);
  for (let left = countOf(loop); left > 0; left--, out += outStep, a += aStep) {
    v128.store(out, plusProduct(add ? v128.load(out) : zero, v128.load(a), b0));
    v128.store(out, plusProduct(add ? v128.load(out, 16) : zero, v128.load(a, 16), b1), 16);
    v128.store(out, plusProduct(add ? v128.load(out, 32) : zero, v128.load(a, 32), b2), 32);
    v128.store(out, plusProduct(add ? v128.load(out, 48) : zero, v128.load(a, 48), b3), 48);
  }
}

export function contract(out: usize, a: usize, b: usize, loops: usize, lanes: usize, add: bool): void {
  const inner = loops + 2 * LOOP_BYTES;
  const sums = load<u32>(inner, 4) === 0;
  for (let outer: u32 = 0; outer < countOf(loops); outer++) {
    for (let middle: u32 = 0; middle < countOf(loops + LOOP_BYTES); middle++) {
      const outAt = out + inline.always(offsetAt(loops, 0, outer, middle));
      const aAt = a + inline.always(offsetAt(loops, 1, outer, middle));
      const bAt = b + inline.always(offsetAt(loops, 2, outer, middle));
      for (let lane: usize = 0; lane < lanes << 2; lane += 64) {
        if (sums) inline.always(sumAlong(outAt + lane, aAt + lane, bAt + lane, inner, add));
        else inline.always(scaleAlong(outAt + lane, aAt + lane, bAt + lane, inner, add));
      }
    }
  }
}
