// Whole numbers in groups of seven bits, lowest first.

const MAX_BITS: u64 = 70;

/** What `readVarint` last read. */
export let varint: u64 = 0;

/** Returns where the number ends, or 0 if that is not by `end`. */
export function readVarint(at: usize, end: usize): usize {
  varint = 0;
  for (let shift: u64 = 0; at < end && shift < MAX_BITS; shift += 7) {
    const byte = load<u8>(at++);
    varint |= u64(byte & 0x7f) << shift;
    if (byte < 0x80) return at;
  }
  return 0;
}
