import { createRequire } from "node:module";
import { domainToUnicode } from "node:url";
import type { Lexicon } from "../lexicon/lexicon.ts";
import { words } from "../lexicon/word-finder.ts";

// Importing a CommonJS package makes Node scan its source first.
const { parse }: typeof import("tldts") = createRequire(import.meta.url)("tldts");

/** A host, cut where its owner's part ends. */
export interface Site {
  /** Lower case, in ASCII. */
  readonly host: string;
  readonly isAddress: boolean;
  /** What one owner controls: `example.co.uk`, or `shop.github.io` on a shared platform. */
  readonly domain: string;
  /** The first label of `domain`, in its own script. */
  readonly name: string;
  readonly subdomain: string;
  /** What follows `name`: a public suffix or a platform. */
  readonly ending: string;
  readonly knownEnding: boolean;
  readonly onPlatform: boolean;
}

const VETTED_ENDING =
  /^(?:gov|mil|edu|int)$|(?:^|\.)(?:gov|mil|edu|ac|gob|gouv|go|govt|sch|k12|nhs)\.[a-z]{2}(?:\.us)?$/;
const RESERVED_ENDINGS = new Set(words("example test invalid localhost local internal"));
/** A platform's own pages, which no customer can take. */
const PLATFORM_LABELS = new Set(words("app login accounts admin support help developer docs api"));
const HOST_ONLY = { extractHostname: false, validateHostname: false, mixedInputs: false };
const WITH_PLATFORMS = { ...HOST_ONLY, allowPrivateDomains: true };

/** Whether only governments, armies or schools can register under an ending. */
export function isVetted(ending: string): boolean {
  return VETTED_ENDING.test(ending);
}

function listedPlatform(host: string, beyond: number, { platforms }: Lexicon): string | undefined {
  for (let dot = host.indexOf("."); dot >= 0 && host.length - dot > beyond; dot = host.indexOf(".", dot + 1)) {
    const ending = host.slice(dot + 1);
    if (platforms.has(ending)) return PLATFORM_LABELS.has(host.slice(0, dot)) ? undefined : ending;
  }
  return undefined;
}

function inOwnScript(labels: string): string {
  return labels.includes("xn--") ? domainToUnicode(labels) || labels : labels;
}

export function siteOf(host: string, lexicon: Lexicon): Site {
  const parsed = parse(host, WITH_PLATFORMS);
  if (parsed.isIp) {
    return {
      host,
      isAddress: true,
      domain: host,
      name: "",
      subdomain: "",
      ending: "",
      knownEnding: true,
      onPlatform: false,
    };
  }
  const suffix = parsed.publicSuffix ?? host;
  const platform = listedPlatform(host, suffix.length, lexicon);
  const ending = platform ?? (suffix === host ? host.slice(host.indexOf(".") + 1 || host.length) : suffix);
  const owned = ending ? host.slice(0, -ending.length - 1) : host;
  const nameStart = owned.lastIndexOf(".") + 1;
  return {
    host,
    isAddress: false,
    domain: host.slice(nameStart),
    name: inOwnScript(owned.slice(nameStart)),
    subdomain: inOwnScript(owned.slice(0, Math.max(0, nameStart - 1))),
    ending,
    knownEnding: Boolean(parsed.isIcann || parsed.isPrivate) || RESERVED_ENDINGS.has(ending),
    onPlatform: platform !== undefined || (Boolean(parsed.isPrivate) && suffix !== host && !isVetted(suffix)),
  };
}

/** The domain as its registry sees it, so that all of a platform's customers share one. */
export function registrableDomain(host: string): string {
  return parse(host, HOST_ONLY).domain ?? host;
}
