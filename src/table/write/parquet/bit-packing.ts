import type { ByteWriter } from "../../parquet/internals.ts";

const GROUP_VALUES = 8;

/** A word is stored again for each value that adds to it, since a branch would cost more. */
function pack(values: Uint16Array, bits: number, packed: Uint16Array): void {
  let pending = 0;
  let bit = 0;
  for (let at = 0; at < values.length; at++) {
    pending |= values[at] << (bit & 15);
    packed[bit >> 4] = pending;
    pending >>= ((bit & 15) + bits) & 16;
    bit += bits;
    packed[bit >> 4] = pending;
  }
}

/** Parquet's run-length form of `count` times one value of up to eight bits. */
export function appendRun(out: ByteWriter, value: number, count: number): void {
  out.appendVarInt(count << 1);
  out.appendUint8(value);
}

/** Parquet's packed form of values of up to 16 bits each, which pads them to whole groups. */
export function appendPacked(out: ByteWriter, values: Uint16Array, bits: number): void {
  const groups = Math.ceil(values.length / GROUP_VALUES);
  const packed = new Uint16Array(Math.ceil((groups * bits) / 2) + 1);
  pack(values, bits, packed);
  out.appendVarInt((groups << 1) | 1);
  out.appendBytes(new Uint8Array(packed.buffer, 0, groups * bits));
}
