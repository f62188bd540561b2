import { isIpv4, Network } from "../../core/address.ts";

/** Addresses that are never blocked. */
export interface Protection {
  readonly network: Network;
  readonly reason: string;
}

/** The protections that an operator names. */
export interface NamedProtections {
  readonly allow?: readonly string[];
  /** Proxies, CDN ranges and load balancers: many users stand behind each address. */
  readonly proxies?: readonly string[];
}

/** Neighbour discovery, DHCP and local programs use these. */
const LOCAL_RANGES = ["0.0.0.0", "127.0.0.0/8", "169.254.0.0/16", "::", "::1", "fe80::/10"];

/** Why an address is protected. The firewall lets such an address pass even inside a blocked range. */
export const PROTECTED_AS = {
  allowed: "on the allow list",
  proxy: "a configured proxy",
  local: "a loopback or link-local address",
  own: "this host's own address",
  gateway: "a gateway of this host",
  resolver: "a resolver of this host",
  loggedIn: "logged in over SSH",
};

export function protect(ranges: readonly string[], reason: string): Protection[] {
  return ranges.map((range) => ({ network: Network.parse(range), reason }));
}

export function namedProtections({ allow = [], proxies = [] }: NamedProtections): Protection[] {
  return [
    ...protect(allow, PROTECTED_AS.allowed),
    ...protect(proxies, PROTECTED_AS.proxy),
    ...protect(LOCAL_RANGES, PROTECTED_AS.local),
  ];
}

/** Ranges are bucketed by their first 16 bits for IPv4, and 32 for IPv6. A wider one has no bucket. */
function bucketOf({ words, prefixBits }: Network): number | undefined {
  if (isIpv4(words)) return prefixBits >= 96 + 16 ? words[3] >>> 16 : undefined;
  return prefixBits >= 32 ? words[0] : undefined;
}

/**
 * Returns a function that gives a protection that covers all of a range. One that covers a part is honoured by
 * the firewall instead. A cloud's ranges are thousands, so each look-up tries only the wide ones and those nearby.
 */
export function protectionFinder(protections: readonly Protection[]): (range: Network) => Protection | undefined {
  const wide: Protection[] = [];
  const buckets = new Map<number | undefined, Protection[]>([[undefined, wide]]);
  for (const protection of protections) {
    const key = bucketOf(protection.network);
    if (!buckets.has(key)) buckets.set(key, []);
    buckets.get(key)?.push(protection);
  }
  return (range) => {
    const covers = ({ network }: Protection): boolean => network.covers(range);
    return buckets.get(bucketOf(range))?.find(covers) ?? wide.find(covers);
  };
}
