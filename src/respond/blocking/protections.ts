import { Network } from "../../core/address.ts";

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

export function protect(ranges: readonly string[], reason: string): Protection[] {
  return ranges.map((range) => ({ network: Network.parse(range), reason }));
}

export function namedProtections({ allow = [], proxies = [] }: NamedProtections): Protection[] {
  return [
    ...protect(allow, "on the allow list"),
    ...protect(proxies, "a configured proxy"),
    ...protect(LOCAL_RANGES, "a loopback or link-local address"),
  ];
}

/** The protection that covers all of `network`. One that covers a part is honoured by the firewall instead. */
export function protectionOf(network: Network, protections: readonly Protection[]): Protection | undefined {
  return protections.find(
    (protection) => protection.network.prefixBits <= network.prefixBits && protection.network.contains(network.words),
  );
}
