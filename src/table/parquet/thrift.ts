import type { DataReader } from "hyparquet";
import { readVarInt } from "./internals.ts";

/** The types of Thrift's compact protocol that Parquet uses. */
const Type = { stop: 0, true: 1, false: 2, byte: 3, i16: 4, i32: 5, i64: 6, double: 7, binary: 8, list: 9, struct: 12 };
/** In a list's first byte, this size says that the true one follows. */
const LONG_LIST = 15;
const MAX_INTEGER_BYTES = 10;

function requireBytes({ view, offset }: DataReader, count: number): number {
  if (count < 0 || count > view.byteLength - offset) throw new Error("its metadata claims more than it holds");
  return count;
}

function skipBytes(reader: DataReader, count: number): void {
  reader.offset += requireBytes(reader, count);
}

function readByte(reader: DataReader): number {
  skipBytes(reader, 1);
  return reader.view.getUint8(reader.offset - 1);
}

function skipInteger(reader: DataReader): void {
  for (let bytes = 0; bytes < MAX_INTEGER_BYTES; bytes++) if (readByte(reader) < 0x80) return;
  throw new Error("a number in its metadata is too long");
}

function skipList(reader: DataReader): void {
  const first = readByte(reader);
  const type = first & 15;
  // Every item takes at least a byte, even a flag.
  const size = requireBytes(reader, first >> 4 === LONG_LIST ? readVarInt(reader) : first >> 4);
  for (let item = 0; item < size; item++)
    skipValue(reader, type === Type.true || type === Type.false ? Type.byte : type);
}

function skipStruct(reader: DataReader): void {
  for (let first = readByte(reader); (first & 15) !== Type.stop; first = readByte(reader)) {
    // The high bits are the step from the last field's number. Without one, the number follows.
    if (first >> 4 === 0) skipInteger(reader);
    skipValue(reader, first & 15);
  }
}

function skipValue(reader: DataReader, type: number): void {
  if (type >= Type.i16 && type <= Type.i64) skipInteger(reader);
  else if (type === Type.struct) skipStruct(reader);
  else if (type === Type.list) skipList(reader);
  else if (type === Type.binary) skipBytes(reader, readVarInt(reader));
  else if (type === Type.double) skipBytes(reader, 8);
  else if (type === Type.byte) skipBytes(reader, 1);
  else if (type !== Type.true && type !== Type.false) throw new Error("its metadata has a value of no known type");
}

/**
 * Throws unless a whole footer or page header comes next, and leaves the reader where it is. The library allocates each
 * list at the size that it claims before reading any of it, so a few damaged bytes could exhaust the heap.
 */
export function requireWholeStruct({ view, offset }: DataReader): void {
  skipStruct({ view, offset });
}
