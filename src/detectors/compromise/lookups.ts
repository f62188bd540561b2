import { crc32 } from "node:zlib";
import { mix32 } from "../../core/random.ts";
import { SECOND } from "../../core/time.ts";
import type { DnsLookup } from "../../input/messages/message.ts";

const DAY = 86_400 * SECOND;
/** Those of mDNS and LLMNR, whose questions never leave the link. */
const LINK_PORTS = [5353, 5355];

export const leavesLink = ({ ends }: DnsLookup): boolean => !LINK_PORTS.includes(ends.serverPort);

/** What each host has looked up today. When two texts want one place, the earlier is forgotten and may count twice. */
export class SeenToday {
  private readonly sums: Int32Array;

  /** `size` is a power of two. */
  constructor(size: number) {
    this.sums = new Int32Array(size);
  }

  /** Notes it, too. */
  isNew({ ends, time }: DnsLookup, text: string): boolean {
    const sum = mix32(crc32(`${ends.client} ${text}`) + Math.floor(time / DAY));
    const place = sum & (this.sums.length - 1);
    const isNew = this.sums[place] !== sum;
    this.sums[place] = sum;
    return isNew;
  }
}
