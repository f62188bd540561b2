/** Writes the 32-bit values at `count` places. */
export function gatherWords(values: usize, places: usize, count: usize, out: usize): void {
  const end = out + (count << 2);
  for (; out + 16 <= end; places += 16, out += 16) {
    store<u32>(out, load<u32>(values + (load<usize>(places) << 2)));
    store<u32>(out, load<u32>(values + (load<usize>(places, 4) << 2)), 4);
    store<u32>(out, load<u32>(values + (load<usize>(places, 8) << 2)), 8);
    store<u32>(out, load<u32>(values + (load<usize>(places, 12) << 2)), 12);
  }
  for (; out < end; places += 4, out += 4) store<u32>(out, load<u32>(values + (load<usize>(places) << 2)));
}

export function placesBelow(places: usize, count: usize, limit: u32): bool {
  for (const end = places + (count << 2); places < end; places += 4) if (load<u32>(places) >= limit) return false;
  return true;
}
