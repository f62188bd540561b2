// Plain values, and their way into the rows of a column.

/** The range of a JavaScript date. */
const MAX_MILLISECONDS: f64 = 8.64e15;

/** May go 16 bytes too far. */
function copyBytes(to: usize, from: usize, length: usize): void {
  let at: usize = 0;
  do {
    v128.store(to + at, v128.load(from + at));
    at += 16;
  } while (at < length);
}

export function widenIntegers(from: usize, count: usize, size: usize, out: usize): void {
  for (const end = out + (count << 3); out < end; out += 8, from += size) {
    store<f64>(out, f64(size === 8 ? load<i64>(from) : i64(load<i32>(from))));
  }
}

export function widenFloats(from: usize, count: usize, size: usize, out: usize): void {
  if (size === 8) copyBytes(out, from, count << 3);
  else for (let at: usize = 0; at < count; at++) store<f64>(out + (at << 3), load<f32>(from + (at << 2)));
}

export function widenTimes(from: usize, count: usize, ticksPerMillisecond: u32, out: usize): void {
  for (let at: usize = 0; at < count << 3; at += 8) {
    const ticks = load<i64>(from + at);
    const whole = ticks / i64(ticksPerMillisecond);
    const milliseconds = f64(whole - i64(whole * i64(ticksPerMillisecond) > ticks));
    store<f64>(out + at, abs(milliseconds) <= MAX_MILLISECONDS ? milliseconds / 1000 : NaN);
  }
}

export function packTexts(from: usize, length: usize, count: usize, out: usize, bounds: usize): bool {
  const end = from + length;
  let written: usize = 0;
  store<usize>(bounds, 0);
  for (; count > 0; count--, bounds += 4) {
    const size = load<usize>(from);
    from += 4;
    if (from > end || size > end - from) return false;
    inline.always(copyBytes(out + written, from, size));
    from += size;
    written += size;
    store<usize>(bounds, written, 4);
  }
  return true;
}

export function narrow(from: usize, count: usize, out: usize): void {
  for (const end = out + (count << 2); out < end; out += 8, from += 16) {
    v128.store64_lane(out, f32x4.demote_f64x2_zero(v128.load(from)), 0);
  }
}

export function placeAmongGaps(levels: usize, rows: usize, places: usize): void {
  for (let at = levels, next: usize = 0; at < levels + (rows << 2); at += 4) {
    const present = load<usize>(at);
    store<usize>(at, (places ? load<usize>(places + (next << 2)) : next) | (present - 1));
    next += present;
  }
}

export function gatherDoubles(values: usize, places: usize, rows: usize, out: usize): void {
  for (const end = out + (rows << 3); out < end; places += 4, out += 8) {
    store<u64>(out, load<u64>(values + (load<usize>(places) << 3)));
  }
}
