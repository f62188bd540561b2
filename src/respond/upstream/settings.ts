import { isIP } from "node:net";
import { parseDuration } from "../../core/duration.ts";
import { InputError } from "../../core/errors.ts";

export const UPSTREAM_DEFAULTS = { above: "100M", limit: "10M", time: "10m", most: 10 };
/** RFC 7999's BLACKHOLE, and NO_EXPORT, which it asks for beside it. */
export const DEFAULT_COMMUNITIES = ["65535:666", "65535:65281"];
const MODES = ["manual", "flowspec", "blackhole"] as const;
const LONGEST_SECONDS = 86_400;
const MOST_RULES = 1000;
const BGP_PORT = 179;

/** What is asked of the routers upstream, and how they are reached. */
export interface UpstreamSettings {
  /** `flowspec` or `blackhole` for each large flood; `manual` for only what an operator announces. */
  readonly upstream?: string;
  /** In bits a second, like `100M`: the least flood that is passed on, and what a rule that limits lets through. */
  readonly upstreamAbove?: string;
  readonly upstreamLimit?: string;
  /** How long a rule outlasts the flood. */
  readonly upstreamTime?: string;
  /** The most rules at a time. */
  readonly upstreamMax?: string | number;
  /** `ADDRESS` or `ADDRESS:PORT`. */
  readonly bgpPeer?: readonly string[];
  readonly bgpAs?: string | number;
  /** `bgpAs` by default. */
  readonly bgpPeerAs?: string | number;
  readonly bgpRouterId?: string;
  readonly bgpPassword?: string;
  /** These two are for blackhole routes. */
  readonly bgpCommunity?: readonly string[];
  readonly bgpNextHop?: readonly string[];
}

function parseUpstreamMode(text: string): (typeof MODES)[number] {
  const mode = MODES.find((known) => known === text);
  if (mode) return mode;
  throw new InputError(`"${text}" is not a way to pass floods upstream; choose from ${MODES.join(", ")}`);
}

export function parseBitRate(text: string): number {
  const [, count, prefix = ""] = /^(\d+(?:\.\d+)?) ?([kKMGT])?(?:bit(?:\/s)?|bps)?$/.exec(text.trim()) ?? [];
  if (count) return Number(count) * 1000 ** (prefix ? 1 + "KMGT".indexOf(prefix.toUpperCase()) : 0);
  throw new InputError(`"${text}" is not a number of bits a second; write it like 500M or 2G`);
}

export function parseUpstreamTime(text: string): number {
  const seconds = parseDuration(text);
  if (seconds <= LONGEST_SECONDS) return seconds;
  throw new InputError(`${text} is longer than a rule can last upstream; use 1d or less`);
}

function wholeUpTo(most: number, noun: string): (text: string | number) => number {
  return (text) => {
    const number = Number(/^(?:AS)?(\d+)$/i.exec(`${text}`.trim())?.[1]);
    if (number >= 1 && number <= most) return number;
    throw new InputError(`"${text}" is not ${noun} from 1 to ${most}`);
  };
}

export const parseMostRules = wholeUpTo(MOST_RULES, "a number");
export const parseAs = wholeUpTo(2 ** 32 - 2, "an AS number");

export function parsePeer(text: string): { address: string; port: number } {
  const [, ipv6, address = ipv6 ?? text, port = BGP_PORT] = /^(?:\[(.+)\]|([\d.]+)):(\d{1,5})$/.exec(text) ?? [];
  if (isIP(address) && Number(port) >= 1 && Number(port) <= 65_535) return { address, port: Number(port) };
  throw new InputError(`"${text}" is not a router's address; write it like 192.0.2.1, 192.0.2.1:179 or 2001:db8::1`);
}

function requiring(holds: (text: string) => unknown, what: string): (text: string) => void {
  return (text) => {
    if (!holds(text)) throw new InputError(`"${text}" is not ${what}`);
  };
}

const isCommunity = (text: string): boolean =>
  /^\d+:\d+$/.test(text) && text.split(":").every((half) => +half < 65_536);

export const UPSTREAM_CHECKS = {
  upstream: parseUpstreamMode,
  upstreamAbove: parseBitRate,
  upstreamLimit: parseBitRate,
  upstreamTime: parseUpstreamTime,
  upstreamMax: parseMostRules,
  bgpPeer: parsePeer,
  bgpAs: parseAs,
  bgpPeerAs: parseAs,
  bgpRouterId: requiring((text) => isIP(text) === 4, "an IPv4 address"),
  bgpCommunity: requiring(isCommunity, "a community like 65535:666"),
  bgpNextHop: requiring(isIP, "an address"),
};
