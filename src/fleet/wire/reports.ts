import * as v from "valibot";
import { Amount, listOf, Name, Port, Range, Sentence, Time, Whole } from "../../incidents/fields.ts";
import type { Shape } from "../../incidents/incident.ts";
import { Incident, StoredFinding } from "../../incidents/schema.ts";
import { STORED_VERSION } from "./envelope.ts";

export const MOST_SENSORS_NAMED = 20;
export const MOST_TRAFFIC_SECONDS = 3600;

const Sensors = listOf(Name, MOST_SENSORS_NAMED);

/** From a partition to the tracker. */
export const FindingReport = v.object({
  finding: StoredFinding,
  /** Where it stands among the findings of its time: the wider come first. */
  rank: Whole,
  seenBy: Sensors,
});
export type FindingReport = Shape<typeof FindingReport>;

/** From the tracker to collectors. */
export const IncidentMessage = v.object({
  /** False for a replay of files, which never leads to a block. */
  live: v.boolean(),
  seenBy: Sensors,
  incident: Incident,
});
export type IncidentMessage = Shape<typeof IncidentMessage>;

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
  version: v.literal(STORED_VERSION, "its version differs; run one release on every machine"),
  address: Range,
  /** Absent for the whole host. */
  service: v.optional(v.object({ protocol: v.picklist(["tcp", "udp"]), port: Port, target: v.optional(Range) })),
  expires: Time,
  /** What the collector protects within the range. */
  except: v.array(Range),
  reason: Sentence,
  incidentId: v.optional(Name),
});
export type SharedBlock = v.InferOutput<typeof SharedBlock>;
