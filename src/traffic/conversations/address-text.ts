import { ADDRESS_WORDS, formatAddress } from "../../core/address.ts";

const BITS = 12;
const addresses = new Int32Array(ADDRESS_WORDS << BITS);
const texts: string[] = new Array(1 << BITS).fill("::");

/** `formatAddress`, remembered, since most messages are between hosts that were seen a moment ago. */
export function addressText(words: Int32Array, at: number): string {
  const entry = Math.imul(words[at + 3], 0x9e3779b1) >>> (32 - BITS);
  const known = entry * ADDRESS_WORDS;
  let differs = 0;
  for (let word = 0; word < ADDRESS_WORDS; word++) {
    differs |= addresses[known + word] ^ words[at + word];
    addresses[known + word] = words[at + word];
  }
  if (differs !== 0) texts[entry] = formatAddress(words, at);
  return texts[entry];
}
