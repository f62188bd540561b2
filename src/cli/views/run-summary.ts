import type { Counters } from "../../core/counters.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { COUNTERS } from "../../respond/counters.ts";
import { coverageOf, describeUnjudged, warnOfHiddenAttacks } from "../../respond/coverage.ts";

export function formatLosses(counters: object): string[] {
  return Object.entries(counters)
    .filter(([name, count]) => (COUNTERS[name]?.loss || COUNTERS[name]?.mended) && count > 0)
    .map(([name, count]) => `${formatCount(count)} ${COUNTERS[name]?.words}.`);
}

const READ_NOUNS = {
  records: "flow record",
  lookups: "DNS look-up",
  hellos: "TLS hello",
  requests: "HTTP request",
  logins: "login",
};

function joined(parts: readonly string[]): string {
  return [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ");
}

function readParts(counts: Partial<Record<keyof typeof READ_NOUNS | "packets", number>>): string[] {
  const logged = Object.entries(READ_NOUNS).flatMap(([name, noun]) => {
    const count = counts[name as keyof typeof READ_NOUNS];
    return count ? [countOf(count, noun)] : [];
  });
  if (counts.records === undefined) return [countOf(counts.packets ?? 0, "packet"), ...logged];
  return logged.length > 0 ? logged : [countOf(0, READ_NOUNS.records)];
}

/** Like "12 flow records and 3 logins". */
export function describeRead(counts: Parameters<typeof readParts>[0]): string {
  return joined(readParts(counts));
}

const NOTHING_FOUND = {
  most: "No incidents in",
  lossy: "No attack showed, but some traffic was lost. Read",
  little: "Most of the traffic was not judged, and no attack showed in the rest. Read",
  none: "Nothing was judged. Read",
};

/** One line on what was read, then one for each kind of loss. */
export function formatDetectionSummary(counters: Counters): string {
  const { incidents = 0, ignoredIncidents = 0, conversations = 0, records } = counters;
  const ignored = ignoredIncidents > 0 ? ` reported and ${formatCount(ignoredIncidents)} ignored` : "";
  const found =
    incidents + ignoredIncidents === 0
      ? NOTHING_FOUND[coverageOf(counters)]
      : `${countOf(incidents, "incident")}${ignored} in`;
  const read = [...readParts(counters), ...(records === 0 ? [] : [countOf(conversations, "conversation")])];
  return [
    `${found} ${joined(read)}.`,
    ...describeUnjudged(counters).map((phrase) => `${phrase}.`),
    ...formatLosses(counters),
    ...warnOfHiddenAttacks(counters),
  ].join("\n");
}
