import { createRequire } from "node:module";
import { crc32 } from "node:zlib";
import { rememberingLast } from "../../core/remembering-last.ts";
import { LONGEST_NAME } from "../../input/messages/message.ts";
import { isPopular } from "./lexicon.ts";

export enum Reputation {
  /** It cannot be reached from the Internet, or is not a domain at all. */
  local,
  popular,
  /** A customer's name under a content network, a cloud or a dynamic DNS service. */
  hosted,
  unfamiliar,
}

/** The part of a name that one owner controls. */
export interface Domain {
  readonly name: string;
  readonly hash: number;
  /** Its first label, which the owner chose. */
  readonly label: string;
  readonly reputation: Reputation;
  /** Its ending is on the public suffix list. */
  readonly hasKnownEnding: boolean;
}

/** A name that ends in a number is a mangled address. */
const LOCAL_ENDING = /\.(?:arpa|local|localdomain|localhost|lan|home|corp|internal|intranet|invalid|consul|\d+)$/;
const HOST_ONLY = { allowPrivateDomains: true, extractHostname: false, validateHostname: false, mixedInputs: false };
const MOST_REMEMBERED = 1 << 15;

const NO_DOMAIN: Domain = { name: "", hash: 0, label: "", reputation: Reputation.local, hasKnownEnding: false };
const remembered = new Map<string, Domain>();
/** The list takes a while to load, and many inputs hold no name. */
let suffixList: typeof import("tldts") | undefined;

function find(host: string): Domain {
  if (LOCAL_ENDING.test(host)) return NO_DOMAIN;
  suffixList ??= createRequire(import.meta.url)("tldts") as typeof import("tldts");
  const { domain: name, domainWithoutSuffix: label, isIcann, isPrivate } = suffixList.parse(host, HOST_ONLY);
  if (!name || !label) return NO_DOMAIN;
  const reputation = isPopular(name) ? Reputation.popular : isPrivate ? Reputation.hosted : Reputation.unfamiliar;
  return { name, hash: crc32(name) | 0, label, reputation, hasKnownEnding: Boolean(isIcann || isPrivate) };
}

function recall(host: string): Domain {
  if (host.length > LONGEST_NAME) return NO_DOMAIN;
  let domain = remembered.get(host);
  if (domain) return domain;
  if (remembered.size >= MOST_REMEMBERED) remembered.clear();
  domain = find(host);
  remembered.set(host, domain);
  return domain;
}

/** Several detectors ask about each name in turn. */
export const domainOf = rememberingLast(recall);

/** Whether anyone at all could be behind it. */
export const isUnvouched = ({ reputation }: Domain): boolean => reputation >= Reputation.hosted;

/** As bytes that nothing turns into a link or takes for markup. */
export function defang(name: string): string {
  return plainName(name).replaceAll(".", "[.]");
}

/** A name on the wire may hold any byte. */
export function plainName(name: string): string {
  return name.replace(/[^\w.-]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
