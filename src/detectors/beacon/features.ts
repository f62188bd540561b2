import { countOf } from "../../core/format-count.ts";
import { formatDuration, SECOND } from "../../core/time.ts";
import { Protocol } from "../../input/packets/packet.ts";
import type { Contact } from "../compromise/affected-host.ts";
import { type Domain, defang, Reputation } from "../compromise/domain.ts";
import type { HostRecords } from "../compromise/host-records.ts";
import { mean, percent, quantiles, shareOf } from "../compromise/statistics.ts";

export const LAYOUT = {
  /** `bytes` is 1 more than the payload both ways, 0 where the input does not tell, and `UNANSWERED` for no answer. */
  measures: ["bytes"],
  depth: 32,
  /** `unnamed`: a hello or a request came with no name that fits. `rank`: it is the host's nth beacon. */
  notes: ["unnamed", "rank"],
  silenceSeconds: 3 * 86_400,
} as const;
export const UNANSWERED = -1;
export type CheckInRecords = HostRecords<"bytes", (typeof LAYOUT.notes)[number]>;

/** A wait this much shorter than the long ones is within one check-in of several connections. */
const WITHIN_CHECK_IN = 0.15;
/** Waits with 50% jitter either way lie within this much of their median, even if it is found from few of them. */
const STEADY = { least: 0.42, most: 1.75 };
const EXACT = 0.02;
const WEB_PORTS = [80, 443];

export interface Destination {
  readonly ends: Contact;
  readonly domain?: Domain;
  readonly via: "connection" | "proxy" | "lookup";
  /** The input shows the host's look-ups, so an address without one was known in another way. */
  readonly showsLookups: boolean;
}

/** In seconds, from the start of one check-in to that of the next. */
function waitsOf(times: number[]): number[] {
  times.sort((a, b) => a - b);
  const gaps = times.slice(1).map((time, at) => time - times[at]);
  const least = WITHIN_CHECK_IN * quantiles(gaps)(0.8);
  const starts = times.filter((_, at) => at === 0 || gaps[at - 1] >= least);
  return starts.slice(1).map((time, at) => (time - starts[at]) / SECOND);
}

/** Of one host and one destination. All but the count and the hours are of the latest check-ins. */
export function beaconFeatures(
  records: CheckInRecords,
  slot: number,
  { ends, domain, via, showsLookups }: Destination,
) {
  const times = records.recent(slot, "time");
  const waits = waitsOf(times);
  const waitAt = quantiles(waits);
  const wait = waitAt(0.5);
  const checkIns = (records.count(slot) * (waits.length + 1)) / times.length;
  const outcomes = records.recent(slot, "bytes");
  const sizeAt = quantiles(outcomes.filter((bytes) => bytes > 0));
  const spread = (at: typeof waitAt): number => (at(0.75) - at(0.25)) / at(0.5);
  return {
    check_ins: checkIns,
    hours: records.secondsOf(slot) / 3600,
    wait_seconds: wait,
    wait_spread: spread(waitAt),
    steady_share: shareOf(waits, (other) => other >= STEADY.least * wait && other <= STEADY.most * wait),
    exact_share: shareOf(waits, (other) => Math.abs(other - wait) <= EXACT * wait),
    awake_share: Math.min(1, (checkIns * wait) / records.secondsOf(slot)),
    bytes: sizeAt(0.5) - 1,
    bytes_spread: spread(sizeAt),
    unanswered_share: mean(outcomes.map((bytes) => Number(bytes === UNANSWERED))),
    is_udp: Number(ends.protocol === Protocol.udp),
    is_web_port: Number(via === "proxy" || WEB_PORTS.includes(ends.serverPort)),
    is_lookup: Number(via === "lookup"),
    has_name: Number(domain !== undefined),
    is_hosted: Number(domain?.reputation === Reputation.hosted),
    is_bare_address: Number(!domain && (showsLookups || records.note(slot, "unnamed") > 0)),
  };
}

export type BeaconFeatures = ReturnType<typeof beaconFeatures>;

export function reasonsFor(row: BeaconFeatures, { domain, via }: Destination): string[] {
  const timing = row.exact_share >= 0.75 ? "to the clock" : `give or take ${percent(row.wait_spread)}`;
  return [
    `${countOf(row.check_ins, "check-in")} in ${formatDuration(3600 * row.hours)}, every ${formatDuration(row.wait_seconds)}, ${timing}`,
    domain &&
      `with ${defang(domain.name)}${via === "proxy" ? ", through this proxy" : ""}, which is not a popular domain`,
    via === "lookup" && "it looks up one name again and again, and nobody connects to the answer",
    row.is_bare_address > 0 && "no look-up or request gives the address a name that fits",
    row.unanswered_share >= 0.5 && `it goes on though ${percent(row.unanswered_share)} of its tries get no answer`,
    row.unanswered_share < 0.5 && row.bytes_spread <= 0.25 && `each carries about ${countOf(row.bytes, "byte")}`,
  ].filter((reason) => typeof reason === "string");
}
