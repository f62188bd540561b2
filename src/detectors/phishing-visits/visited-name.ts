import { isIP, isIPv6 } from "node:net";
import { NXDOMAIN } from "../../input/messages/dns-codes.ts";
import type { DnsLookup, HttpRequest, TlsHello } from "../../input/messages/message.ts";
import { isPrivateAddress } from "../../phish/url/url-facts.ts";

export type Visit = DnsLookup | TlsHello | HttpRequest;

const NO_ERROR = 0;
/** Unknown, A, AAAA and HTTPS: what a browser asks for. */
const ADDRESS_TYPES = new Set([0, 1, 28, 65]);
/** A longer name carries data, as those of tunnels and reputation services do. */
const LONGEST_NAME = 80;
const PORT = /:\d+$/;

/** An empty answer is also how an authoritative server refers a resolver onwards. */
const leadsNowhere = ({ result, answers }: DnsLookup): boolean =>
  result === NXDOMAIN || (result === NO_ERROR && answers.length === 0);

function nameIn(visit: Visit): string {
  if (visit.type === "tls") return visit.serverName;
  if (visit.type === "dns") return leadsNowhere(visit) || !ADDRESS_TYPES.has(visit.queryType) ? "" : visit.query;
  // A server's own log holds whatever name its visitors claim, unless the server is a proxy.
  const isProxied = visit.method === "CONNECT" || !visit.uri.startsWith("/");
  const served = visit.status < 400;
  return !visit.ends.logged || (isProxied && served) ? visit.host.replace(PORT, "") : "";
}

const isPrivate = (answer: string): boolean =>
  isPrivateAddress({ host: isIPv6(answer) ? `[${answer}]` : answer, isAddress: isIP(answer) > 0 });

/** Whether a look-up shows its name to be one of the network's own, however odd it reads. */
export function isInternal(visit: Visit): boolean {
  return visit.type === "dns" && visit.answers.some(isPrivate);
}

/** The site that a client is on its way to, or "" if the message is no visit. */
export function visitedName(visit: Visit): string {
  const name = nameIn(visit);
  return name.length <= LONGEST_NAME ? name : "";
}
