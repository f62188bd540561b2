import { hashAddress, isIpv4 } from "../../core/address.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";

/** Whether it is an address of the Internet, and not a private, shared, link-local, benchmarking or multicast one. */
export function isPublic(words: Int32Array, at: number): boolean {
  if (!isIpv4(words, at)) return words[at] >>> 29 === 1;
  const first = words[at + 3] >>> 24;
  const second = (words[at + 3] >>> 16) & 255;
  if (first === 0 || first === 10 || first === 127 || first >= 224) return false;
  if (first === 172) return second >> 4 !== 1;
  if (first === 100) return second >> 6 !== 1;
  if (first === 198) return second >> 1 !== 9;
  return !(first === 192 && second === 168) && !(first === 169 && second === 254);
}

/** Its IPv4 /16 or IPv6 /32. */
const networkOf = (words: Int32Array, at: number): number => (isIpv4(words, at) ? words[at + 3] >>> 16 : words[at]);

export function leavesSite(addresses: Int32Array): boolean {
  return isPublic(addresses, DESTINATION) && networkOf(addresses, SOURCE) !== networkOf(addresses, DESTINATION);
}

export enum Shown {
  /** It has been answered by three networks, which no visitor from outside is seen to be. */
  inside = 1,
  lookups = 2,
  connections = 4,
}

enum Word {
  host,
  shown,
  firstNetwork,
  secondNetwork,
  count,
}

/** What the traffic has shown of each host. It is soon learned again, so two hosts that want one place just take turns. */
export class Hosts {
  private readonly words: Int32Array;

  /** `size` is a power of two. */
  constructor(private readonly size: number) {
    this.words = new Int32Array(size * Word.count);
  }

  /** Each method is about the source of `addresses`. */
  has(addresses: Int32Array, shown: Shown): boolean {
    const host = hashAddress(addresses, SOURCE, 0);
    const at = (host & (this.size - 1)) * Word.count;
    return this.words[at] === host && (this.words[at + Word.shown] & shown) !== 0;
  }

  show(addresses: Int32Array, shown: Shown): void {
    this.words[this.placeOf(addresses) + Word.shown] |= shown;
  }

  /** Whether the source is one of the site's own hosts, given this contact with the Internet. */
  isInside(addresses: Int32Array, answered: boolean): boolean {
    if (!isPublic(addresses, SOURCE) || this.has(addresses, Shown.inside)) return true;
    if (!answered) return false;
    const { words } = this;
    const [at, network] = [this.placeOf(addresses), networkOf(addresses, DESTINATION)];
    if (words[at + Word.firstNetwork] === network || words[at + Word.secondNetwork] === network) return false;
    if (words[at + Word.secondNetwork] !== 0) words[at + Word.shown] |= Shown.inside;
    words[at + Word.secondNetwork] = words[at + Word.firstNetwork];
    words[at + Word.firstNetwork] = network;
    return (words[at + Word.shown] & Shown.inside) !== 0;
  }

  private placeOf(addresses: Int32Array): number {
    const { words } = this;
    const host = hashAddress(addresses, SOURCE, 0);
    const at = (host & (this.size - 1)) * Word.count;
    if (words[at] !== host) {
      words[at] = host;
      words[at + Word.shown] = words[at + Word.firstNetwork] = words[at + Word.secondNetwork] = 0;
    }
    return at;
  }
}
