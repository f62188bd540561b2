import { exp, plusProduct } from "../shared/simd";

const TILE_ROWS: usize = 32;
const LINE_BYTES: usize = 128;

export function writeRows(dense: usize, rows: usize, width: usize, pivots: usize, list: usize, into: usize): usize {
  let next = into;
  for (let row: usize = 0; row < rows; row++) {
    const header = next;
    const values = dense + ((row * width) << 2);
    let norm: f32 = 0;
    next += 8;
    for (let column: usize = 0; column < width; column++) {
      const value = load<f32>(values + (column << 2)) - load<f32>(pivots + (column << 2));
      store<usize>(next, (column + 1) * LINE_BYTES);
      store<f32>(next, value, 4);
      next += (<usize>(reinterpret<i32>(value) << 1 !== 0)) << 3;
    }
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

/** Minus half the squared distance from one row to 16 of a tile's. More sums at once would not fit the registers. */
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
  v128.store(out, sum0);
  v128.store(out, sum1, 16);
  v128.store(out, sum2, 32);
  v128.store(out, sum3, 48);
}

function exponentiate(out: usize, factor: v128): void {
  for (let at = out; at < out + LINE_BYTES; at += 16) {
    // Rounding can leave a distance just below zero.
    v128.store(at, inline.always(exp(f32x4.pmin(f32x4.splat(0), f32x4.mul(v128.load(at), factor)))));
  }
}

/** Exported so that it stays a function of its own, which the engine can optimise in the middle of a long call. */
export function compareWithTile(list: usize, rows: usize, tile: usize, gamma: f32, outs: usize, offset: usize): void {
  for (let at: usize = 0; at < rows << 2; at += 4) {
    const row = load<usize>(list + at);
    const out = load<usize>(outs + at) + offset;
    inline.always(compareHalf(row, tile, out));
    inline.always(compareHalf(row, tile + 64, out + 64));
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
    compareWithTile(list, rows, panel + offset * (width + 1), gamma, outs, offset);
  }
}

export function gatherFloats(source: usize, indices: usize, count: usize, out: usize, stride: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4)
    store<f32>(out + at, load<f32>(source + (load<usize>(indices + at) << 2)));
  for (let at = count << 2; at < stride << 2; at += 4) store<f32>(out + at, 0);
}

function outranks(nearness: f32, row: i32, pair: usize): bool {
  return nearness > load<f32>(pair) || (nearness === load<f32>(pair) && row < load<i32>(pair, 4));
}

export function keepNearest(
  nearness: usize,
  count: usize,
  rowNumbers: usize,
  kept: usize,
  wanted: usize,
  most: usize,
): void {
  const bar = kept + ((wanted - 1) << 3);
  const last = kept + ((most - 1) << 3);
  for (let index: usize = 0; index < count; index += 4) {
    let nearer = i32x4.bitmask(f32x4.ge(v128.load(nearness + (index << 2)), v128.load32_splat(bar)));
    for (; nearer; nearer &= nearer - 1) {
      const found = (index + <usize>ctz(nearer)) << 2;
      const value = load<f32>(nearness + found);
      const row = load<i32>(rowNumbers + found);
      // The rows that fill out a tile are infinitely far away.
      if (value === f32.NEGATIVE_INFINITY || !inline.always(outranks(value, row, last))) continue;
      let place = last;
      for (; place > kept && inline.always(outranks(value, row, place - 8)); place -= 8)
        store<u64>(place, load<u64>(place - 8));
      store<f32>(place, value);
      store<i32>(place, row, 4);
    }
  }
}
