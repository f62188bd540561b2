import { crc32 } from "node:zlib";
import { countOf } from "../../core/format-count.ts";
import { formatDuration, SECOND } from "../../core/time.ts";
import type { DnsLookup } from "../../input/messages/message.ts";
import { type Domain, defang } from "../compromise/domain.ts";
import type { HostRecords } from "../compromise/host-records.ts";
import { surpriseOf, wordShareOf } from "../compromise/lexicon.ts";
import { characterShare, deviation, distinctShare, mean, percent, quantiles } from "../compromise/statistics.ts";

const MEASURES = [
  "length",
  "surprise",
  "words",
  "digits",
  "vowels",
  "ending",
  "head",
  "tail",
  "bare",
  "others",
] as const;
type Measure = (typeof MEASURES)[number];
/** Generators that change only part of a name, or join a few words, repeat this many letters at one end. */
const END_LETTERS = 4;
/** Unknown, A and AAAA. */
const ADDRESS_TYPES = [0, 1, 28];

export const LAYOUT = { measures: MEASURES, depth: 32, notes: [], silenceSeconds: 86_400 } as const;
export type DomainRecords = HostRecords<Measure>;

/** `others` is the count so far of the host's new domains with the other outcome. */
export function measureDomain(lookup: DnsLookup, { name, label }: Domain, failed: boolean, others: number) {
  return {
    length: label.length,
    surprise: surpriseOf(label),
    // Names of words that exist are what everyone looks up, and finding words is slow.
    words: failed ? wordShareOf(label) : 0,
    digits: characterShare(label, /\d/g),
    vowels: characterShare(label, /[aeiouy]/g),
    ending: crc32(name.slice(label.length)),
    head: crc32(label.slice(0, END_LETTERS)),
    tail: crc32(label.slice(-END_LETTERS)),
    bare: Number(lookup.query === name && ADDRESS_TYPES.includes(lookup.queryType)),
    others,
  };
}

/** Of a host's latest new domains that do not exist or, without `failed`, of the rest. */
export function domainFeatures(records: DomainRecords, slot: number, failed: boolean) {
  const recent = (measure: Measure): number[] => records.recent(slot, measure);
  const [lengths, surprises, others] = [recent("length"), recent("surprise"), recent("others")];
  const domains = lengths.length;
  return {
    do_not_exist: Number(failed),
    domains,
    share_of_new_domains: domains / (domains + Math.max(0, others[domains - 1] - others[0])),
    length: mean(lengths),
    length_spread: deviation(lengths) / mean(lengths),
    bits_per_character: mean(surprises),
    low_bits_per_character: quantiles(surprises)(0.25),
    bits_spread: deviation(surprises),
    word_share: failed ? mean(recent("words")) : Number.NaN,
    word_share_spread: failed ? deviation(recent("words")) : Number.NaN,
    digit_share: mean(recent("digits")),
    vowel_share: mean(recent("vowels")),
    vowel_share_spread: deviation(recent("vowels")),
    distinct_ending_share: distinctShare(recent("ending")),
    distinct_head_share: distinctShare(recent("head")),
    distinct_tail_share: distinctShare(recent("tail")),
    bare_share: mean(recent("bare")),
  };
}

export type DomainFeatures = ReturnType<typeof domainFeatures>;

export function reasonsFor(row: DomainFeatures, times: readonly number[], examples: readonly string[]): string[] {
  const span = formatDuration((Math.max(...times) - Math.min(...times)) / SECOND);
  return [
    `${countOf(row.domains, "new domain")} in ${span}, ${row.do_not_exist ? "none of which the resolver found" : "none of them popular"}`,
    `among them ${examples.map(defang).join(", ")}`,
    row.bits_per_character >= 4.5 && "their letters follow each other as in no ordinary name",
    row.word_share >= 0.9 && "they are dictionary words strung together",
    row.length_spread <= 0.1 && `nearly all are ${countOf(row.length, "character")} long`,
    Math.min(row.distinct_head_share, row.distinct_tail_share) <= 0.5 && "many of them begin or end alike",
    row.do_not_exist > 0 &&
      `they are ${percent(row.share_of_new_domains)} of the unfamiliar domains that it met meanwhile`,
  ].filter((reason) => typeof reason === "string");
}
