// Thrift's compact protocol. Each function returns where what it read ends, or 0 unless that is whole by `end`.

import { readVarint, varint } from "./varint";

const STOP: u32 = 0;
const TRUE: u32 = 1;
const FALSE: u32 = 2;
const BYTE: u32 = 3;
const I16: u32 = 4;
const I64: u32 = 6;
const DOUBLE: u32 = 7;
const BINARY: u32 = 8;
const LIST: u32 = 9;
const STRUCT: u32 = 12;
/** In a list's first byte, this size says that the true one follows. */
const LONG_LIST: u32 = 15;
const FIELDS: u64 = 16;
const MAX_DEPTH: u32 = 32;

function signedVarint(): i64 {
  return i64(varint >> 1) ^ -i64(varint & 1);
}

function skipBytes(at: usize, end: usize, count: u64): usize {
  return at && count <= u64(end - at) ? at + usize(count) : 0;
}

function isFlag(type: u32): bool {
  return type === TRUE || type === FALSE;
}

/** Returns where the items start, and writes their number at `size`, unless that is 0. */
export function openList(at: usize, end: usize, size: usize): usize {
  if (at >= end) return 0;
  let count = u64(load<u8>(at++) >> 4);
  if (count === LONG_LIST) {
    at = readVarint(at, end);
    count = varint;
  }
  if (size) store<f64>(size, f64(count));
  // Every item takes at least a byte, even a flag.
  return skipBytes(at, end, count) ? at : 0;
}

function skipList(start: usize, end: usize, depth: u32): usize {
  let at = openList(start, end, 0);
  if (!at) return 0;
  const first = u32(load<u8>(start));
  const type = isFlag(first & 15) ? BYTE : first & 15;
  for (let left = first >> 4 === LONG_LIST ? u32(varint) : first >> 4; at && left > 0; left--) {
    at = skipValue(at, end, type, depth);
  }
  return at;
}

function skipValue(at: usize, end: usize, type: u32, depth: u32): usize {
  if (type >= I16 && type <= I64) return readVarint(at, end);
  if (isFlag(type)) return at;
  if (type === BYTE || type === DOUBLE) return skipBytes(at, end, type === BYTE ? 1 : 8);
  if (type === BINARY) {
    at = readVarint(at, end);
    return skipBytes(at, end, varint);
  }
  if (depth === MAX_DEPTH) return 0;
  if (type === LIST) return skipList(at, end, depth + 1);
  return type === STRUCT ? walkStruct(at, end, 0, depth + 1) : 0;
}

function walkStruct(at: usize, end: usize, fields: usize, depth: u32): usize {
  for (let field: u64 = 0; at && at < end; ) {
    const first = u32(load<u8>(at++));
    const type = first & 15;
    if (type === STOP) return at;
    // The high bits are the step from the last field's number. Without one, the number follows.
    if (first >> 4) field += first >> 4;
    else {
      at = readVarint(at, end);
      if (!at) return 0;
      field = signedVarint();
    }
    const start = at;
    at = skipValue(at, end, type, depth);
    if (!fields || field >= FIELDS) continue;
    const value = isFlag(type) ? f64(type === TRUE) : type >= I16 && type <= I64 ? f64(signedVarint()) : f64(start);
    store<f64>(fields + (usize(field) << 3), value);
  }
  return 0;
}

export function readStruct(at: usize, end: usize, fields: usize): usize {
  for (let field: usize = 0; field < usize(FIELDS); field++) store<f64>(fields + (field << 3), NaN);
  return walkStruct(at, end, fields, 0);
}
