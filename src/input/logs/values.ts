import { rememberingLast } from "../../core/remembering-last.ts";
import { SECOND } from "../../core/time.ts";
import { Protocol } from "../packets/packet.ts";
import type { Cells } from "./cells.ts";

/** Suricata and Argus count whole frames. */
const ETHERNET_HEADER_BYTES = 14;
/** As seconds this is the year 5138, so a larger time is in milliseconds. */
const FIRST_MILLISECOND_TIME = 1e11;
const DATE_AND_TIME = /^\d{4}[-/]\d\d[-/]\d\d[T .](?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)? ?(?:Z|[+-]\d\d:?\d\d)?$/;
/** Where the parts of such a text start. */
const TimePart = { hour: 11, minute: 14, second: 17, point: 19 } as const;
/** Further decimals are beyond a double. */
const FINEST_SCALE = 1e15;
const [ZERO] = Buffer.from("0");

const PROTOCOLS = new Map<string, number>([
  ...Object.entries({ icmp: 1, igmp: 2, tcp: 6, udp: 17, sctp: 132, "ipv6-icmp": 58, icmpv6: 58 }),
  ...Object.entries({ ipv6: 41, gre: 47, esp: 50, ah: 51, ospf: 89, pim: 103, vrrp: 112 }),
  // Argus names some UDP traffic by what it carries.
  ...["rtp", "rtcp", "udt"].map((name) => [name, Protocol.udp] as const),
]);

/** By name or number; undefined for one that is unknown or not carried by IP. */
export function protocolNumber(text: string): number | undefined {
  const name = PROTOCOLS.get(text) ?? PROTOCOLS.get(text.trim().toLowerCase());
  return name ?? (/^\d+$/.test(text) ? Number(text) : undefined);
}

/** For a message that names none. TCP would vouch for the address of a look-up's client, which may be forged. */
export const usualProtocol = (messageType: string): string => (messageType === "dns" ? "udp" : "tcp");

/** Of one that has no number here. Any other text is damage. */
export const isProtocolName = (text: string): boolean => /^[\w/-]+$/.test(text);

const midnightOf = rememberingLast((date) => Date.parse(`${date.replaceAll("/", "-")}T00:00:00Z`) * 1000);
const offsetOf = rememberingLast((zone) => Date.parse(`1970-01-01T00:00:00${zone.trim() || "Z"}`) * 1000);

export function fromUnix(time: number): number {
  return Math.round(time * (time < FIRST_MILLISECOND_TIME ? SECOND : 1000));
}

/** In microseconds, from a Unix time or a date. */
export function timeIn(cells: Cells, place: number): number {
  const unix = cells.number(place);
  return unix >= 0 ? fromUnix(unix) : parseTime(cells.text(place));
}

const digitAt = (text: string, at: number): number => (text.charCodeAt(at) - ZERO) >>> 0;
const pairAt = (text: string, at: number): number => 10 * digitAt(text, at) + digitAt(text, at + 1);

/** In microseconds, from a date that starts with the year. Without a zone it is UTC. NaN otherwise. */
export function parseTime(text: string): number {
  // Captures would cost more than all else in a row.
  if (!DATE_AND_TIME.test(text)) return Number.NaN;
  const { hour, minute, second, point } = TimePart;
  const seconds = 3600 * pairAt(text, hour) + 60 * pairAt(text, minute) + pairAt(text, second);
  let decimals = 0;
  let scale = 1;
  let at = text.startsWith(".", point) ? point + 1 : point;
  for (; at < text.length && digitAt(text, at) < 10; at++) {
    if (scale === FINEST_SCALE) continue;
    decimals = 10 * decimals + digitAt(text, at);
    scale *= 10;
  }
  const day = midnightOf(text.slice(0, hour - 1)) + offsetOf(text.slice(at));
  return day + seconds * SECOND + Math.round((decimals / scale) * SECOND);
}

export function withoutFraming(frameBytes: number, packets: number): number {
  return frameBytes < 0 ? frameBytes : Math.max(0, frameBytes - ETHERNET_HEADER_BYTES * packets);
}

/** The flags that `letters` stands for, by the table `meanings`. */
export function flagsOf(letters: string, meanings: Readonly<Record<string, number>>): number {
  return [...letters].reduce((flags, letter) => flags | (meanings[letter] ?? 0), 0);
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", v: "\v", '"': '"', "\\": "\\" };

/** Undoes the \xNN of Zeek, nginx and Apache, and their other escapes. */
export function unescaped(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(/\\(?:x([\da-f]{2})|(.))/gi, (pair, hex, letter) =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : (ESCAPES[letter] ?? pair),
  );
}

export function portIn(value: number): number {
  return value === (value & 0xffff) ? value : 0;
}
