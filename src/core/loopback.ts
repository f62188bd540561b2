import { Network, parseAddress } from "./address.ts";

const LOOPBACK = ["127.0.0.0/8", "::1"];

/** `host` is a name, or an address without brackets. */
export function isLoopback(host: string): boolean {
  const address = parseAddress(host);
  return address ? LOOPBACK.some((range) => Network.parse(range).contains(address)) : host === "localhost";
}
