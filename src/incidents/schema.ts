import * as v from "valibot";
import { Amount, Finite, listOf, Name, Port, Range, Score, Sentence, Time, Whole } from "./fields.ts";

// The one statement of what findings and incidents hold. Their types, the store's check and the fleet's messages follow it.

export const MAX_SOURCES = 20_000;
export const MOST_NAMES = 20;
export const MOST_ATTACKED = 8;
export const MOST_PEAKS = 32;

/** The values that a model judged, by feature. Missing ones are left out. */
const FeatureRow = v.object({ profile: Name, features: v.record(v.string(), Finite) });

export const Size = {
  /** Microseconds since 1970, on the traffic's own clock. `end` is the latest evidence so far. */
  start: Time,
  end: Time,
  conversations: Amount,
  /** Sent towards the target. Logs of messages do not count them. */
  packets: Amount,
  bytes: Amount,
  /** For a kind that is made of logins, requests, look-ups or the like: how many. */
  events: v.optional(Amount),
};

export const Source = {
  /** An IPv4 address, or an IPv6 address; several addresses of one /64 appear as that range. */
  address: Range,
  /** It acknowledged the server's own sequence number, or the server logged it, so the address is not forged. */
  provedHandshake: v.boolean(),
  /** Its own traffic looks like the attack. False for a bystander who merely used the service meanwhile. */
  takesPart: v.boolean(),
  /** Why it meets the bar for a block, such as "8 failed logins and no success". */
  grounds: v.optional(Sentence),
  /** Why it does not. A source of a user's model of flows has neither. */
  doubt: v.optional(Sentence),
  /** Its own latest evidence, which in a long incident may be far behind the incident's. */
  lastSeen: v.optional(Time),
};

/** Where an incident's source met the bar for a block, which may not be where most of the attack went. */
const SourceTargets = {
  /** Up to a limit, beyond which there may be more. */
  attacked: v.optional(listOf(v.object({ target: Range, protocol: Whole, port: v.optional(Port) }), MOST_ATTACKED)),
  /** The latest such evidence in this server's own log, which names no target. */
  lastLogged: v.optional(Time),
};

const Attack = {
  ...Size,
  /** An `AttackKind` from a bundled model; a user's model names its own classes. */
  kind: Sentence,
  /** The reflected or attacked service, such as `dns` or `ssh`, where known. */
  service: v.optional(Name),
  /** An address, or for a sweep the range that covers the hosts tried. */
  target: Range,
  /** The IP protocol number. */
  protocol: v.pipe(Whole, v.maxValue(255)),
  /** Each port is present only when most of the attack used it. */
  targetPort: v.optional(Port),
  sourcePort: v.optional(Port),
  /** The domains that it is about. */
  names: v.optional(listOf(Sentence, MOST_NAMES)),
  /** An estimate when large. */
  sourceCount: Amount,
  score: Score,
  /** Names the model that raised it. */
  model: Sentence,
  reasons: listOf(Sentence, 20),
  /** The row that `reasons` explain. */
  evidence: v.optional(FeatureRow),
};

/** The most packets a second that one source, or a crowd, sent in findings of a kind. Findings of events have no rate. */
const Peak = v.object({ kind: Sentence, crowd: v.boolean(), perSecond: v.optional(Amount) });
const Peaks = v.optional(listOf(Peak, MOST_PEAKS));

export const IncidentSource = v.object({
  ...Source,
  ...SourceTargets,
  /** Its share of the incident's traffic, from 0 to 1. */
  share: Amount,
  /** Its share of the target service's ordinary traffic before the attack; absent when too little was seen. */
  ordinaryShare: v.optional(Amount),
});

export const Incident = v.object({
  ...Attack,
  id: Name,
  state: v.picklist(["open", "update", "closed"]),
  /** The busiest sources, busiest first; never empty. */
  sources: listOf(IncidentSource, MAX_SOURCES, 1),
  packetsPerSecond: Amount,
  /** From its sources to its target, given the home networks. */
  direction: v.optional(v.picklist(["inbound", "outbound", "internal", "external"])),
  /** What calibration needs to exempt it, once its traffic is gone. */
  peaks: Peaks,
});

export const Series = v.pipe(Whole, v.maxValue(100));
export const Shares = v.array(v.tuple([Range, Amount]));

export const StoredFinding = v.object({
  ...Attack,
  /** Kinds of one family shade into each other, so against one target they are one attack. */
  family: v.optional(Name),
  /**
   * Findings of one series never count the same packet or event twice; those of different series may. A lower series is
   * the more exact account.
   */
  series: Series,
  /** Busiest first; never empty. A source's `weight` is its part of the events, or without those, of the packets. */
  sources: listOf(v.object({ ...Source, weight: Amount }), MAX_SOURCES, 1),
  /** Each source's share of the ordinary traffic that the target had before. */
  ordinaryShares: v.optional(Shares),
  /** Of its conversations, those that began within it. */
  opened: v.optional(Amount),
  /** None of its conversations got anywhere, as when a source that has been blocked keeps trying. */
  stalled: v.optional(v.boolean()),
  /** What it is about, where that is not its target. One source's findings of one kind and subject are one attack. */
  subject: v.optional(Name),
  /** Its source acts together with many others. */
  concerted: v.optional(v.boolean()),
  /** How long its incident waits for more evidence. It must exceed the wait for the next finding. */
  quiet: v.optional(Time),
  /** How far behind the tracker's clock it was found, by a sensor that is late. */
  lag: v.optional(Finite),
});

/** An open incident, as a checkpoint holds it. */
export const StoredIncident = v.object({
  id: Name,
  target: Range,
  start: Time,
  end: Time,
  hasNewCulprit: v.boolean(),
  concerted: v.boolean(),
  quiet: Time,
  score: Score,
  sourceCount: Amount,
  names: listOf(Sentence, MOST_NAMES),
  lead: StoredFinding,
  sizes: v.array(v.tuple([Series, v.object(Size)])),
  votes: v.array(v.object({ weight: Amount, strongest: StoredFinding })),
  sources: v.array(v.object({ ...Source, ...SourceTargets, weightBySeries: v.array(v.nullable(Finite)) })),
  ordinaryShares: Shares,
  peaks: Peaks,
});

export const StoredTrackerEntry = v.object({
  incident: StoredIncident,
  reportedAt: v.optional(Time),
  changed: v.boolean(),
  lag: v.optional(Finite),
});
