import { randomInt } from "node:crypto";
import { basename } from "node:path";
import { ADDRESS_WORDS, isIpv4, maskOf, Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { inputName } from "../../core/input.ts";
import { mix32 } from "../../core/random.ts";
import type { RunOptions } from "../../core/run-options.ts";
import type { Entry } from "../../input/lists/list-line.ts";
import { readList } from "../../input/lists/read-list.ts";
import { ABSENT, Fingerprints } from "./fingerprints.ts";

const MOST_ENTRIES = 16_000_000;
const DOT = 46;
const SUBNET_BITS = 120;

/** The entry that matched, and the name of its list's file. */
export interface Listing {
  readonly entry: string;
  readonly list: string;
}

/** Addresses, ranges and names that someone has reported, ready to be looked up. */
export class Intel {
  private readonly lists: string[] = [];
  private readonly ranges = new Fingerprints();
  private readonly names = new Fingerprints();
  /** The prefix lengths in use, longest first. */
  private readonly lengths: Record<4 | 6, number[]> = { 4: [], 6: [] };
  /** A bit for each IPv4 /24 that holds anything listed, which answers most look-ups alone. */
  private readonly subnets = new Uint8Array(1 << 21);
  /** Secret, so that nobody can craft a name with a listed one's fingerprint. */
  private readonly seeds = [randomInt(2 ** 32) | 0, randomInt(2 ** 32) | 0];
  /** The two halves of the fingerprint that is being computed. */
  private high = 0;
  private low = 0;

  /** Reads every list, or throws. */
  static async read(paths: readonly string[], run: RunOptions = {}): Promise<Intel> {
    const intel = new Intel();
    for (const path of paths) {
      const list = intel.lists.push(basename(inputName(path))) - 1;
      await readList(path, (entry) => intel.add(entry, list), run);
    }
    const { ranges, names } = intel;
    const listed = `${formatCount(ranges.size)} listed ${ranges.size === 1 ? "address or range" : "addresses or ranges"}`;
    run.onNotice?.(`Watching for ${listed} and ${countOf(names.size, "name")}.`);
    return intel;
  }

  /** The narrowest range that holds the address at `at`. */
  findAddress(words: Int32Array, at = 0): Listing | undefined {
    const family = isIpv4(words, at) ? 4 : 6;
    const subnet = words[at + 3] >>> 8;
    if (family === 4 && (this.subnets[subnet >>> 3] & (1 << (subnet & 7))) === 0) return undefined;
    for (const bits of this.lengths[family]) {
      this.hashRange(words, at, bits);
      const list = this.ranges.listOf(this.high, this.low);
      if (list !== ABSENT) return { entry: `${new Network(words.subarray(at), bits)}`, list: this.lists[list] };
    }
    return undefined;
  }

  /** A listed domain stands for every name under it. `name` is in lower case, with no final dot. */
  findName(name: string): Listing | undefined {
    if (this.names.size === 0) return undefined;
    this.resetHash();
    for (let at = name.length - 1; at >= 0; at--) {
      this.addToHash(name.charCodeAt(at));
      if (at > 0 && name.charCodeAt(at - 1) !== DOT) continue;
      const list = this.names.listOf(this.high, this.low);
      if (list !== ABSENT) return { entry: name.slice(at), list: this.lists[list] };
    }
    return undefined;
  }

  private add(entry: Entry, list: number): void {
    if (typeof entry === "string") {
      this.resetHash();
      for (let at = entry.length - 1; at >= 0; at--) this.addToHash(entry.charCodeAt(at));
      this.names.add(this.high, this.low, list);
    } else this.addRange(entry, list);
    if (this.names.size + this.ranges.size > MOST_ENTRIES) {
      throw new InputError(`${this.lists[list]} takes the lists past ${formatCount(MOST_ENTRIES)} entries; use fewer`);
    }
  }

  private addRange({ words, prefixBits }: Network, list: number): void {
    const before = this.ranges.size;
    this.hashRange(words, 0, prefixBits);
    this.ranges.add(this.high, this.low, list);
    const lengths = this.lengths[isIpv4(words) ? 4 : 6];
    if (!lengths.includes(prefixBits) && lengths.push(prefixBits)) lengths.sort((a, b) => b - a);
    if (this.ranges.size === before || !isIpv4(words)) return;
    const first = words[3] >>> 8;
    const end = first + 2 ** Math.max(0, SUBNET_BITS - prefixBits);
    for (let subnet = first; subnet < end; subnet++) this.subnets[subnet >>> 3] |= 1 << (subnet & 7);
  }

  private hashRange(words: Int32Array, at: number, bits: number): void {
    this.resetHash();
    this.addToHash(bits);
    for (let word = 0; word < ADDRESS_WORDS; word++) this.addToHash(words[at + word] & maskOf(bits, word));
  }

  private resetHash(): void {
    this.high = this.seeds[0];
    this.low = this.seeds[1];
  }

  private addToHash(word: number): void {
    this.high = mix32(this.high ^ word);
    this.low = mix32((this.low + word) ^ this.high);
  }
}
