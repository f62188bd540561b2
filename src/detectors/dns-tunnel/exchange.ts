import { isIP } from "node:net";
import { crc32 } from "node:zlib";
import { NXDOMAIN } from "../../input/messages/dns-codes.ts";
import { type DnsLookup, judgedAnswers } from "../../input/messages/message.ts";
import { surpriseOf } from "../compromise/lexicon.ts";
import { characterShare } from "../compromise/statistics.ts";

/** Unknown, A, NS, SOA, PTR, AAAA, DS, DNSKEY, SVCB, HTTPS and CAA, whose answers leave little room for data. */
const PLAIN_TYPES = new Set([0, 1, 2, 6, 12, 28, 43, 48, 64, 65, 257]);
const SERVICE_LABEL = /(?:^|\.)_(?:domainkey|dmarc|tcp|udp|tls|sites|msdcs|mta-sts|acme-challenge)(?:\.|$)/;
const MAIL_POLICY = /^(?:v=(?:spf|dkim|dmarc)|spf2)/i;
/** As block lists are asked: an IPv4 or IPv6 address backwards, or the digest of a file or an address. */
const LISTED_THING = /^(?:(?:\d{1,3}\.){3}\d{1,3}|(?:[\da-f]\.){31}[\da-f]|[\da-f]{32}|[\da-f]{40})(?:\.|$)/;
const COMMAND =
  /\b(?:powershell(?:\.exe)? +-|cmd(?:\.exe)? +\/[ck] |iex *[($]|invoke-(?:expression|webrequest)|downloadstring|whoami\b|ipconfig \/|net (?:user|localgroup)\b|uname -|cat \/etc\/|(?:ba)?sh -[ci] |(?:curl|wget) +(?:-\S+ +)*https?:)/i;
const BASE64 = /^[\w+/-]{8,}=*$/;

export const MEASURES = [
  ...(["length", "surprise", "digits", "oddCharacters", "newName", "listed"] as const),
  ...(["dataType", "answerBytes", "command", "failed", "loopback", "alias", "address"] as const),
];
export type Exchange = Record<(typeof MEASURES)[number], number>;

export const asksForData = ({ queryType }: DnsLookup): boolean => !PLAIN_TYPES.has(queryType);

/** Finding a service or checking a sender's mail. */
export function isHousekeeping(lookup: DnsLookup): boolean {
  return SERVICE_LABEL.test(lookup.query) || judgedAnswers(lookup).some((answer) => MAIL_POLICY.test(answer));
}

/** Plain, or in Base64 of UTF-8 or UTF-16. */
function isCommand(answer: string): boolean {
  return COMMAND.test(
    BASE64.test(answer) ? `${answer} ${Buffer.from(answer, "base64").toString("latin1").replaceAll("\0", "")}` : answer,
  );
}

/** `labels` is what stands before the domain. */
export function measureExchange(lookup: DnsLookup, labels: string, isNewName: boolean): Exchange {
  const answers = judgedAnswers(lookup);
  const dataType = asksForData(lookup);
  const addresses = dataType ? [] : answers.filter((answer) => isIP(answer) > 0);
  return {
    length: labels.length,
    surprise: surpriseOf(labels),
    digits: characterShare(labels, /\d/g),
    oddCharacters: Number(/[^a-z\d._-]/.test(labels)),
    newName: Number(isNewName),
    listed: Number(LISTED_THING.test(labels)),
    dataType: Number(dataType),
    answerBytes: dataType ? answers.join("").length : 0,
    command: Number(dataType && answers.some(isCommand)),
    failed: Number(lookup.result === NXDOMAIN),
    loopback: Number(addresses.some((address) => address.startsWith("127."))),
    alias: Number(addresses.length > 0 && addresses.length < answers.length),
    address: addresses.length > 0 ? 1 + crc32(addresses.sort()[0]) : 0,
  };
}
