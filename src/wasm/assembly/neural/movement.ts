import { addAt } from "../shared/simd";

export function clear(at: usize, count: usize): void {
  memory.fill(at, 0, count << 2);
}

export function addInto(out: usize, x: usize, count: usize): void {
  for (let at: usize = 0; at < count << 2; at += 16) addAt(out + at, v128.load(x + at));
}

export function gather(out: usize, x: usize, indices: usize, count: usize, lanes: usize): void {
  const step = lanes << 2;
  for (; count > 0; count--, indices += 4, out += step) {
    const index = load<i32>(indices);
    if (index < 0) continue;
    const source = x + usize(index) * step;
    for (let at: usize = 0; at < step; at += 16) v128.store(out + at, v128.load(source + at));
  }
}

export function gatherBackward(dX: usize, dOut: usize, indices: usize, count: usize, lanes: usize): void {
  const step = lanes << 2;
  for (; count > 0; count--, indices += 4, dOut += step) {
    const index = load<i32>(indices);
    if (index >= 0) inline.always(addInto(dX + usize(index) * step, dOut, lanes));
  }
}

export function loadRows(out: usize, matrix: usize, rows: usize, width: usize, lanes: usize): void {
  const line = width << 2;
  // Shuffled rows are seldom in cache. Touching them all first lets the waits for memory overlap.
  for (let lane: usize = 0; lane < lanes; lane++) {
    const row = matrix + load<usize>(rows + (lane << 2)) * line;
    for (let at: usize = 0; at < line; at += 64) load<u32>(row + at);
    load<u32>(row + line - 4);
  }
  for (let lane: usize = 0; lane < lanes; lane += 4, rows += 16) {
    const row0 = matrix + load<usize>(rows) * line;
    const row1 = matrix + load<usize>(rows, 4) * line;
    const row2 = matrix + load<usize>(rows, 8) * line;
    const row3 = matrix + load<usize>(rows, 12) * line;
    for (let at: usize = 0, to = out + (lane << 2); at < line; at += 4, to += lanes << 2) {
      const pair = v128.load32_lane(row1 + at, v128.load32_zero(row0 + at), 1);
      v128.store(to, v128.load32_lane(row3 + at, v128.load32_lane(row2 + at, pair, 2), 3));
    }
  }
}
