import { formatAddress, type Network, parseAddress } from "../../core/address.ts";
import type { Ends } from "../../input/messages/message.ts";

/** Some load balancers add the client's port. */
const WITH_PORT = /^(?:\[(.+)\]|([\d.]+))(?::\d+)?$/;

function addressOf(hop: string): Int32Array | undefined {
  const [, ipv6, ipv4] = WITH_PORT.exec(hop) ?? [];
  return parseAddress(ipv6 ?? ipv4 ?? hop);
}

/**
 * The ends of a request whose client is the last hop that a trusted proxy wrote down. Each proxy adds on the right, and
 * a client can write anything on the left.
 */
export function behindProxies(ends: Ends, forwardedFor: string, proxies: readonly Network[]): Ends {
  const isProxy = (address?: Int32Array): boolean =>
    address !== undefined && proxies.some((network) => network.contains(address));
  if (proxies.length === 0 || !isProxy(parseAddress(ends.client))) return ends;
  const client = forwardedFor
    .split(",")
    .map((hop) => addressOf(hop.trim()))
    .findLast((address) => !isProxy(address));
  return client ? { ...ends, client: formatAddress(client), proxy: ends.client } : ends;
}
