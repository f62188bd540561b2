import * as v from "valibot";
import { MAX_SOURCES } from "../../incidents/open-incident.ts";
import { MESSAGE_VERSION } from "./envelope.ts";
import { Amount, Finite, listOf, Name, Port, Range, Sentence, Time, Whole } from "./fields.ts";

export const MOST_SENSORS_NAMED = 20;
export const MOST_TRAFFIC_SECONDS = 3600;

const Score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const Series = v.pipe(Whole, v.maxValue(100));
const Sensors = listOf(Name, MOST_SENSORS_NAMED);
const Size = { start: Time, end: Time, conversations: Amount, packets: Amount, bytes: Amount };
const Source = { address: Range, provedHandshake: v.boolean(), takesPart: v.boolean() };
const Attack = {
  ...Size,
  kind: Name,
  service: v.optional(Name),
  score: Score,
  reasons: listOf(Sentence, 20),
  target: Range,
  protocol: v.pipe(Whole, v.maxValue(255)),
  sourceCount: Amount,
  targetPort: v.optional(Port),
  sourcePort: v.optional(Port),
};
const Shares = v.array(v.tuple([Range, Amount]));

const StoredFinding = v.object({
  ...Attack,
  concerted: v.optional(v.boolean()),
  series: Series,
  sources: listOf(v.object({ ...Source, packets: Amount }), MAX_SOURCES, 1),
});

/** From a partition to the tracker. */
export const FindingReport = v.object({
  finding: StoredFinding,
  /** Where it stands among the findings of its time: the wider come first. */
  rank: Whole,
  model: Name,
  ordinaryShares: Shares,
  seenBy: Sensors,
});
export type FindingReport = v.InferOutput<typeof FindingReport>;

export const StoredTrackerEntry = v.object({
  reportedAt: v.optional(Time),
  changed: v.boolean(),
  lag: v.optional(Finite),
  incident: v.object({
    ...{
      id: Name,
      target: Range,
      start: Time,
      end: Time,
      hasNewCulprit: v.boolean(),
      score: Score,
      sourceCount: Amount,
    },
    lead: StoredFinding,
    sizes: v.array(v.tuple([Series, v.object(Size)])),
    votes: v.array(v.object({ weight: Amount, strongest: StoredFinding })),
    sources: v.array(v.object({ ...Source, packets: Amount, packetsBySeries: v.array(v.nullable(Finite)) })),
    ordinaryShares: Shares,
  }),
});

/** From the tracker to collectors. */
export const IncidentMessage = v.object({
  /** False for a replay of files, which never leads to a block. */
  live: v.boolean(),
  seenBy: Sensors,
  incident: v.object({
    ...Attack,
    id: v.pipe(v.string(), v.regex(/^[\da-f]{16}$/)),
    state: v.picklist(["open", "update", "closed"]),
    sources: listOf(v.object({ ...Source, share: Amount, ordinaryShare: v.optional(Amount) }), MAX_SOURCES, 1),
    packetsPerSecond: Amount,
    model: Name,
  }),
});
export type IncidentMessage = v.InferOutput<typeof IncidentMessage>;

/** What each member of the fleet says of itself, once a second. */
export const StatusMessage = v.object({
  role: v.picklist(["sensor", "detector", "enforcer"]),
  machine: Name,
  input: Name,
  live: v.boolean(),
  stopped: v.boolean(),
  counters: v.pipe(v.record(v.pipe(v.string(), v.regex(/^[a-z]\w{0,50}$/)), Amount), v.maxEntries(100)),
  traffic: listOf(v.object({ time: Time, packets: Amount, bytes: Amount }), MOST_TRAFFIC_SECONDS),
});
export type StatusMessage = v.InferOutput<typeof StatusMessage>;

/** A value in the bucket of blocks. It is plain JSON, for the sake of NATS's own tools. */
export const SharedBlock = v.object({
  version: v.literal(MESSAGE_VERSION, "its version differs; run one release on every machine"),
  address: Range,
  expires: Time,
  /** What the collector protects within the range. */
  except: v.array(Range),
  reason: Sentence,
  incidentId: v.optional(Name),
});
export type SharedBlock = v.InferOutput<typeof SharedBlock>;
