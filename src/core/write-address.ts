import { putWhole } from "./digits.ts";

const POINT = 0x2e;
const COLON = 0x3a;
const IPV6_GROUPS = 8;
const HEX_DIGITS = Buffer.from("0123456789abcdef");
const scratch = Buffer.alloc(5 * IPV6_GROUPS);
const scratchView = new DataView(scratch.buffer);

export function putIpv4(out: DataView, start: number, address: number): number {
  let at = start;
  for (let shift = 24; shift >= 0; shift -= 8) {
    at = putWhole(out, at, (address >>> shift) & 255);
    out.setUint8(at++, POINT);
  }
  return at - 1;
}

function groupOf(words: Int32Array, from: number, group: number): number {
  return (words[from + (group >> 1)] >>> (group & 1 ? 0 : 16)) & 0xffff;
}

function putHex(out: DataView, start: number, value: number): number {
  let at = start;
  for (let shift = (31 - Math.clz32(value | 1)) & ~3; shift >= 0; shift -= 4) {
    out.setUint8(at++, HEX_DIGITS[(value >> shift) & 15]);
  }
  return at;
}

/** By RFC 5952: the first of the longest runs of two or more zero groups is left out. */
export function putIpv6(out: DataView, start: number, words: Int32Array, from: number): number {
  let gapEnd = -1;
  let gapLength = 1;
  for (let group = 0, zeros = 0; group < IPV6_GROUPS; group++) {
    zeros = groupOf(words, from, group) === 0 ? zeros + 1 : 0;
    if (zeros <= gapLength) continue;
    gapEnd = group;
    gapLength = zeros;
  }
  let at = start;
  for (let group = 0; group < IPV6_GROUPS; group++) {
    const leftOut = group <= gapEnd && group > gapEnd - gapLength;
    if (!leftOut) at = putHex(out, at, groupOf(words, from, group));
    if (leftOut ? group === 0 || group === gapEnd : group < IPV6_GROUPS - 1) out.setUint8(at++, COLON);
  }
  return at;
}

export function ipv6Text(words: Int32Array, from: number): string {
  return scratch.toString("latin1", 0, putIpv6(scratchView, 0, words, from));
}
