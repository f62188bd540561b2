import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import { Range } from "../incidents/fields.ts";
import type { Model } from "../model/model.ts";

const Score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));

/** Where all its conditions hold, a window is never of these kinds or, with `rename`, is given that kind instead. */
const Rule = v.object({
  why: v.string(),
  kinds: v.array(v.string()),
  when: v.array(v.tuple([v.string(), v.picklist(["<", "<=", ">"]), v.number()])),
  rename: v.optional(v.string()),
});
export type Rule = v.InferOutput<typeof Rule>;

/** A source that a site has shown to be ordinary, or with no source, a crowd of them. A rate is of packets. */
const Exemption = v.object({
  family: v.string(),
  source: v.optional(Range),
  target: Range,
  /** For findings about domains, the one that is exempt. */
  name: v.optional(v.string()),
  mostPerSecond: v.optional(v.number()),
});
export type Exemption = v.InferOutput<typeof Exemption>;

const DetectorSettings = v.object({
  /** Stands in each incident's `model` field. */
  name: v.string(),
  /** The score at which a window counts as an attack, unless `thresholds` has another for its kind. */
  threshold: Score,
  /** By kind, what takes the place of `threshold` for windows made from flow records. */
  recordThresholds: v.optional(v.record(v.string(), Score), () => ({})),
  thresholds: v.optional(v.record(v.string(), Score), () => ({})),
  /** Absent in a model of the first release, and in one that a user has trained. */
  rules: v.optional(v.array(Rule)),
  excuses: v.optional(v.array(Exemption), () => []),
  /** From the first release's calibration: what is ordinary at a host, up to a number of packets in a window of each length. */
  allowances: v.optional(
    v.array(v.object({ kind: v.string(), host: v.string(), packets: v.array(v.number()) })),
    () => [],
  ),
});

/** What turns a classifier into a detector. It is stored in the model file. */
export type DetectorSettings = v.InferOutput<typeof DetectorSettings>;

export function detectorSettings(model: Model): DetectorSettings {
  // A model flags the scores above its threshold, and a detector those from its own on.
  const threshold = model.threshold ? Math.min(1, model.threshold.attackScore + 1e-6) : 0.5;
  const stored = model.attachments.detector ?? { name: model.provenance.learner, threshold };
  const parsed = v.safeParse(DetectorSettings, stored);
  if (!parsed.success) throw new InputError(`the model's detector settings are damaged: ${parsed.issues[0].message}`);
  return parsed.output;
}

export function thresholdOf(settings: DetectorSettings, kind: string, fromRecords = false): number {
  const { threshold, recordThresholds, thresholds } = settings;
  const own = Object.hasOwn(thresholds, kind) ? thresholds[kind] : undefined;
  if (fromRecords && Object.hasOwn(recordThresholds, kind)) return Math.max(recordThresholds[kind], own ?? 0);
  return own ?? threshold;
}

export function withDetectorSettings(model: Model, settings: v.InferInput<typeof DetectorSettings>): Model {
  return { ...model, attachments: { ...model.attachments, detector: settings } };
}
