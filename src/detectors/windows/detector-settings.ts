import * as v from "valibot";
import { InputError } from "../../core/errors.ts";
import type { Model } from "../../model/model.ts";

const Score = v.pipe(v.number(), v.minValue(0), v.maxValue(1));

const DetectorSettings = v.object({
  /** Stands in each incident's `model` field. */
  name: v.string(),
  /** The score at which a window counts as an attack, unless `thresholds` has another for its kind. */
  threshold: Score,
  /** By kind, what takes the place of `threshold` for windows made from flow records. */
  recordThresholds: v.optional(v.record(v.string(), Score), () => ({})),
  thresholds: v.optional(v.record(v.string(), Score), () => ({})),
  /** Traffic that a site has shown to be ordinary, up to a number of packets in a window of each length. */
  allowances: v.optional(
    v.array(v.object({ kind: v.string(), host: v.string(), packets: v.array(v.number()) })),
    () => [],
  ),
  /** By kind, the best scores of attacks that training did not see, from which a threshold's cost is told. */
  attackScores: v.optional(v.record(v.string(), v.array(Score)), {}),
});

/** What turns a classifier of host windows into a detector. It is stored in the model file. */
export type DetectorSettings = v.InferOutput<typeof DetectorSettings>;

export function detectorSettings(model: Model): DetectorSettings {
  const stored = model.attachments.detector ?? { name: model.provenance.learner, threshold: 0.5 };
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
