import { exp, plusProduct } from "../shared/simd";

const TILE_ROWS: usize = 32;
const LINE_BYTES: usize = 128;

/** Returns where the entries end. With `whole`, it keeps those that are 0 too. */
function writeEntries(values: usize, width: usize, pivots: usize, whole: bool, into: usize): usize {
  let next = into;
  for (let column: usize = 0; column < width; column++) {
    const value = load<f32>(values + (column << 2)) - load<f32>(pivots + (column << 2));
    store<usize>(next, (column + 1) * LINE_BYTES);
    store<f32>(next, value, 4);
    next += (usize(whole) | usize(reinterpret<i32>(value) << 1 !== 0)) << 3;
  }
  return next;
}

/** Where an entry's column lies in a dense row. */
function columnOffset(entry: usize): usize {
  return (load<usize>(entry) - LINE_BYTES) / TILE_ROWS;
}

export function writeRows(
  dense: usize,
  rows: usize,
  width: usize,
  pivots: usize,
  wholeAbove: usize,
  list: usize,
  into: usize,
): usize {
  let next = into;
  for (let row: usize = 0; row < rows; row++) {
    const header = next;
    const values = dense + ((row * width) << 2);
    let norm: f32 = 0;
    next = writeEntries(values, width, pivots, false, header + 8);
    if ((next - header - 8) >> 3 > wholeAbove) next = writeEntries(values, width, pivots, true, header + 8);
    for (let entry = header + 8; entry < next; entry += 8) norm += load<f32>(entry, 4) * load<f32>(entry, 4);
    store<usize>(header, next);
    store<f32>(header, -0.5 * norm, 4);
    store<usize>(list + (row << 2), header);
  }
  return next;
}

export function packRows(list: usize, rows: usize, width: usize, panel: usize): void {
  const tileBytes = (width + 1) * LINE_BYTES;
  for (let first: usize = 0; first < rows; first += TILE_ROWS) {
    const tile = panel + (first / TILE_ROWS) * tileBytes;
    memory.fill(tile, 0, tileBytes);
    for (let lane: usize = 0; lane < TILE_ROWS; lane++) {
      const at = tile + (lane << 2);
      store<f32>(at, f32.NEGATIVE_INFINITY);
      if (first + lane >= rows) continue;
      const row = load<usize>(list + ((first + lane) << 2));
      const end = load<usize>(row);
      store<f32>(at, load<f32>(row, 4));
      for (let entry = row + 8; entry < end; entry += 8) store<f32>(at + load<usize>(entry), load<f32>(entry, 4));
    }
  }
}

function storeHalf(out: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(out, a);
  v128.store(out, b, 16);
  v128.store(out, c, 32);
  v128.store(out, d, 48);
}

function isWhole(row: usize, width: usize): bool {
  return load<usize>(row) - row === (width + 1) << 3;
}

/** Minus half the squared distance from one row to 16 of a tile's. */
function compareHalf(row: usize, tile: usize, out: usize): void {
  const own = v128.load32_splat(row, 4);
  let sum0 = f32x4.add(own, v128.load(tile));
  let sum1 = f32x4.add(own, v128.load(tile, 16));
  let sum2 = f32x4.add(own, v128.load(tile, 32));
  let sum3 = f32x4.add(own, v128.load(tile, 48));
  for (let entry = row + 8, end = load<usize>(row); entry < end; entry += 8) {
    const line = tile + load<usize>(entry);
    const value = v128.load32_splat(entry, 4);
    sum0 = plusProduct(sum0, value, v128.load(line));
    sum1 = plusProduct(sum1, value, v128.load(line, 16));
    sum2 = plusProduct(sum2, value, v128.load(line, 32));
    sum3 = plusProduct(sum3, value, v128.load(line, 48));
  }
  inline.always(storeHalf(out, sum0, sum1, sum2, sum3));
}

/** The same sums for two rows that have an entry for every column, and so can share each line that is loaded. */
function compareHalfWithPair(upper: usize, lower: usize, tile: usize, upperOut: usize, lowerOut: usize): void {
  let upper0 = f32x4.add(v128.load32_splat(upper, 4), v128.load(tile));
  let upper1 = f32x4.add(v128.load32_splat(upper, 4), v128.load(tile, 16));
  let upper2 = f32x4.add(v128.load32_splat(upper, 4), v128.load(tile, 32));
  let upper3 = f32x4.add(v128.load32_splat(upper, 4), v128.load(tile, 48));
  let lower0 = f32x4.add(v128.load32_splat(lower, 4), v128.load(tile));
  let lower1 = f32x4.add(v128.load32_splat(lower, 4), v128.load(tile, 16));
  let lower2 = f32x4.add(v128.load32_splat(lower, 4), v128.load(tile, 32));
  let lower3 = f32x4.add(v128.load32_splat(lower, 4), v128.load(tile, 48));
  const gap = lower - upper;
  const end = load<usize>(upper);
  for (let entry = upper + 8, line = tile + LINE_BYTES; entry < end; entry += 8, line += LINE_BYTES) {
    const upperValue = v128.load32_splat(entry, 4);
    const lowerValue = v128.load32_splat(entry + gap, 4);
    const line0 = v128.load(line);
    upper0 = plusProduct(upper0, upperValue, line0);
    lower0 = plusProduct(lower0, lowerValue, line0);
    const line1 = v128.load(line, 16);
    upper1 = plusProduct(upper1, upperValue, line1);
    lower1 = plusProduct(lower1, lowerValue, line1);
    const line2 = v128.load(line, 32);
    upper2 = plusProduct(upper2, upperValue, line2);
    lower2 = plusProduct(lower2, lowerValue, line2);
    const line3 = v128.load(line, 48);
    upper3 = plusProduct(upper3, upperValue, line3);
    lower3 = plusProduct(lower3, lowerValue, line3);
  }
  inline.always(storeHalf(upperOut, upper0, upper1, upper2, upper3));
  inline.always(storeHalf(lowerOut, lower0, lower1, lower2, lower3));
}

function exponentiate(out: usize, factor: v128): void {
  for (let at = out; at < out + LINE_BYTES; at += 16) {
    // Rounding can leave a distance just below zero.
    v128.store(at, inline.always(exp(f32x4.pmin(f32x4.splat(0), f32x4.mul(v128.load(at), factor)))));
  }
}

/** Exported so that it stays a function of its own, which the engine can optimise in the middle of a long call. */
export function compareWithTile(
  list: usize,
  rows: usize,
  tile: usize,
  width: usize,
  gamma: f32,
  outs: usize,
  offset: usize,
): void {
  for (let at: usize = 0; at < rows << 2; at += 4) {
    const row = load<usize>(list + at);
    const out = load<usize>(outs + at) + offset;
    if (at + 4 < rows << 2 && isWhole(row, width) && isWhole(load<usize>(list + at, 4), width)) {
      at += 4;
      const next = load<usize>(list + at);
      const nextOut = load<usize>(outs + at) + offset;
      inline.always(compareHalfWithPair(row, next, tile, out, nextOut));
      inline.always(compareHalfWithPair(row, next, tile + 64, out + 64, nextOut + 64));
    } else {
      inline.always(compareHalf(row, tile, out));
      inline.always(compareHalf(row, tile + 64, out + 64));
    }
  }
  if (gamma === 0) return;
  for (let at: usize = 0; at < rows << 2; at += 4) {
    inline.always(exponentiate(load<usize>(outs + at) + offset, f32x4.splat(2 * gamma)));
  }
}

export function compareRows(
  list: usize,
  rows: usize,
  panel: usize,
  panelRows: usize,
  width: usize,
  gamma: f32,
  outs: usize,
): void {
  for (let offset: usize = 0; offset < panelRows << 2; offset += LINE_BYTES) {
    compareWithTile(list, rows, panel + offset * (width + 1), width, gamma, outs, offset);
  }
}

export function gatherFloats(source: usize, indices: usize, count: usize, out: usize, stride: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4)
    store<f32>(out + at, load<f32>(source + (load<usize>(indices + at) << 2)));
  for (let at = count << 2; at < stride << 2; at += 4) store<f32>(out + at, 0);
}

// Exported in a list, since the compiler warns of every `export function` that takes a vector.
export { columnOffset, storeHalf };
