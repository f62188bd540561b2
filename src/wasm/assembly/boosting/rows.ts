export function countEntries(column: usize, rows: usize, commonest: i32, lengths: usize): void {
  const skipped = i32x4.splat(commonest);
  for (let row: usize = 0; row < rows; row += 4) {
    const bins = i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(column + row)));
    const at = lengths + (row << 2);
    v128.store(at, i32x4.sub(v128.load(at), i32x4.ne(bins, skipped)));
  }
}

function writeEntries<Slot>(column: usize, rows: usize, commonest: i32, slots: usize, cursors: usize): void {
  const skipped = i8x16.splat(<i8>commonest);
  for (let first: usize = 0; first < rows; first += 16) {
    let differing = i8x16.bitmask(i8x16.ne(v128.load(column + first), skipped));
    if (rows - first < 16) differing &= (1 << (<i32>(rows - first))) - 1;
    for (; differing; differing &= differing - 1) {
      const row = first + <usize>ctz(differing);
      const at = load<usize>(cursors + (row << 2));
      store<Slot>(at, load<u32>(slots + ((<usize>load<u8>(column + row)) << 2)));
      store<usize>(cursors + (row << 2), at + sizeof<Slot>());
    }
  }
}

export function writeNarrowEntries(column: usize, rows: usize, commonest: i32, slots: usize, cursors: usize): void {
  writeEntries<u16>(column, rows, commonest, slots, cursors);
}

export function writeWideEntries(column: usize, rows: usize, commonest: i32, slots: usize, cursors: usize): void {
  writeEntries<u32>(column, rows, commonest, slots, cursors);
}
