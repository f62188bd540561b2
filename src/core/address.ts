import { InputError } from "./errors.ts";
import { mix32 } from "./random.ts";
import { readAddressText } from "./read-address.ts";
import { ipv6Text, putIpv4, putIpv6 } from "./write-address.ts";

/**
 * Hot code holds an address as four big-endian 32-bit words at some offset of an Int32Array. IPv4 is stored in its
 * IPv6-mapped form, `::ffff:a.b.c.d`.
 */
export const ADDRESS_WORDS = 4;
export const IPV4_MARK = 0xffff;
const IPV4_PREFIX_BITS = 96;
/** A dotted part with a leading zero, which some programs take as octal, or a malformed IPv6 zone. */
const DOUBTFUL = /\b0\d+\.|\.0\d|%(?![\w.:-]+$)/;

export function isIpv4(words: Int32Array, at = 0): boolean {
  return words[at + 2] === IPV4_MARK && words[at] === 0 && words[at + 1] === 0;
}

export function isMulticast(words: Int32Array, at: number): boolean {
  return isIpv4(words, at) ? words[at + 3] >>> 28 === 0xe || words[at + 3] === -1 : words[at] >>> 24 === 0xff;
}

export function hashAddress(words: Int32Array, at: number, seed: number): number {
  let hash = Math.imul(seed, 0x9e3779b1);
  if (!isIpv4(words, at)) hash = mix32(mix32(mix32(hash ^ words[at]) ^ words[at + 1]) ^ words[at + 2]);
  return mix32(hash ^ words[at + 3]);
}

export function formatAddress(words: Int32Array, at = 0): string {
  const last = words[at + 3];
  if (isIpv4(words, at)) return `${last >>> 24}.${(last >>> 16) & 255}.${(last >>> 8) & 255}.${last & 255}`;
  return ipv6Text(words, at);
}

/** Like `formatAddress`, straight into bytes. Returns the offset after the text. */
export function putAddress(out: DataView, at: number, words: Int32Array, from: number): number {
  return isIpv4(words, from) ? putIpv4(out, at, words[from + ADDRESS_WORDS - 1]) : putIpv6(out, at, words, from);
}

/** Undefined unless `text` is dotted-decimal IPv4 or any form of IPv6. */
export function parseAddress(text: string): Int32Array | undefined {
  const words = new Int32Array(ADDRESS_WORDS);
  return !DOUBTFUL.test(text) && readAddressText(text, words, 0) ? words : undefined;
}

export function maskOf(prefixBits: number, word: number): number {
  const bits = Math.min(32, prefixBits - 32 * word);
  return bits <= 0 ? 0 : -1 << (32 - bits);
}

/** An address range in CIDR form; a single address is the smallest range. */
export class Network {
  readonly words = new Int32Array(ADDRESS_WORDS);
  /** Counted over all 128 bits, so an IPv4 /24 has 120. */
  readonly prefixBits: number;
  /** Kept, since incidents are grouped by it again and again. */
  #text?: string;

  constructor(address: Int32Array, prefixBits: number) {
    this.prefixBits = prefixBits;
    for (let word = 0; word < ADDRESS_WORDS; word++) this.words[word] = address[word] & maskOf(prefixBits, word);
  }

  static parse(text: string): Network {
    const network = Network.tryParse(text);
    if (network) return network;
    throw new InputError(`"${text}" is not an address or range; write it like 192.0.2.0/24 or 2001:db8::/32`);
  }

  static tryParse(text: string): Network | undefined {
    const [, host = "", length] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text.trim()) ?? [];
    const address = parseAddress(host);
    const bits = length === undefined ? 128 : Number(length) + (host.includes(":") ? 0 : IPV4_PREFIX_BITS);
    return address && bits <= 128 ? new Network(address, bits) : undefined;
  }

  contains(words: Int32Array, at = 0): boolean {
    for (let word = 0; word < ADDRESS_WORDS; word++) {
      if ((words[at + word] & maskOf(this.prefixBits, word)) !== this.words[word]) return false;
    }
    // ::/0 spans the mapped block numerically, but users mean IPv6 alone by it.
    return this.prefixBits >= IPV4_PREFIX_BITS || !isIpv4(words, at);
  }

  /** Whether all of `other` lies within it. */
  covers(other: Network): boolean {
    return this.prefixBits <= other.prefixBits && this.contains(other.words);
  }

  /** Every range of its family that covers it, from itself to the widest. */
  supernets(): Network[] {
    const length = this.prefixBits + 1 - (isIpv4(this.words) ? IPV4_PREFIX_BITS : 0);
    return Array.from({ length }, (_, shorter) => new Network(this.words, this.prefixBits - shorter));
  }

  overlaps(other: Network): boolean {
    return this.contains(other.words) || other.contains(this.words);
  }

  toString(): string {
    const length = this.prefixBits - (isIpv4(this.words) ? IPV4_PREFIX_BITS : 0);
    this.#text ??= formatAddress(this.words) + (this.prefixBits === 128 ? "" : `/${length}`);
    return this.#text;
  }
}
