import { rememberingLast } from "../../core/remembering-last.ts";
import { SECOND } from "../../core/time.ts";
import { Protocol } from "../packets/packet.ts";
import type { Cells } from "./cells.ts";

/** Suricata and Argus count whole frames. */
const ETHERNET_HEADER_BYTES = 14;
/** As seconds this is the year 5138, so a larger time is in milliseconds. */
const FIRST_MILLISECOND_TIME = 1e11;
const DATE_AND_TIME = /^(\d{4}[-/]\d\d[-/]\d\d)[T .]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(\.\d+)? ?(Z|[+-]\d\d:?\d\d)?$/;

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

/** Of one that has no number here. Any other text is damage. */
export const isProtocolName = (text: string): boolean => /^[\w/-]+$/.test(text);

const midnightOf = rememberingLast((date) => Date.parse(`${date.replaceAll("/", "-")}T00:00:00Z`) * 1000);
const offsetOf = rememberingLast((zone) => Date.parse(`1970-01-01T00:00:00${zone}`) * 1000);

export function fromUnix(time: number): number {
  return Math.round(time * (time < FIRST_MILLISECOND_TIME ? SECOND : 1000));
}

/** In microseconds, from a Unix time or a date. */
export function timeIn(cells: Cells, place: number): number {
  const unix = cells.number(place);
  return unix >= 0 ? fromUnix(unix) : parseTime(cells.text(place));
}

/** In microseconds, from a date that starts with the year. Without a zone it is UTC. NaN otherwise. */
export function parseTime(text: string): number {
  const parts = DATE_AND_TIME.exec(text);
  if (!parts) return Number.NaN;
  const seconds = 3600 * Number(parts[2]) + 60 * Number(parts[3]) + Number(parts[4]);
  const fraction = Math.round(Number(parts[5] ?? 0) * SECOND);
  return midnightOf(parts[1]) + offsetOf(parts[6] ?? "Z") + seconds * SECOND + fraction;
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
