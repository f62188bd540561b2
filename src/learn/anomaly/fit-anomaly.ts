import { InputError } from "../../core/errors.ts";
import { pacer } from "../../core/pacer.ts";
import { Random } from "../../core/random.ts";
import { AnomalyPredictor, INPUT_LIMIT, surprisesOf } from "../../model/anomaly/anomaly.predictor.ts";
import { type Mixture, MOST_CLUSTERS, MOST_INPUTS, MOST_PARTITIONS } from "../../model/anomaly/mixture.ts";
import { featureColumns, featureRows } from "../../model/features.ts";
import type { Features } from "../../model/predictor.ts";
import { type FeatureScale, fitScaler, Scaler } from "../../model/scaler.ts";
import { rowIndices, rowsWhere } from "../../table/arrays.ts";
import type { FitContext, ParameterSchema, Settings, TrainingSet } from "../learner.ts";
import { classWeights } from "../training-set.ts";
import { fitMixture } from "./fit-mixture.ts";

export const ANOMALY_PARAMETERS = {
  clusters: { type: "integer", default: 96, min: 1, max: MOST_CLUSTERS, help: "most clusters of normal rows" },
  partitions: {
    type: "integer",
    default: 2,
    min: 1,
    max: MOST_PARTITIONS,
    help: "times that the rows are clustered afresh",
  },
  "variance-floor": {
    type: "number",
    default: 0.01,
    min: 1e-6,
    max: 100,
    help: "added to each scaled column's variance in a cluster",
  },
  "false-alarms": {
    type: "number",
    default: 0.01,
    min: 0,
    max: 0.5,
    help: "share of held-out normal rows that count as anomalies",
  },
  "max-rows": { type: "integer", default: 24_000, min: 2, max: 1e9, help: "most normal rows to learn from" },
} as const satisfies ParameterSchema;

const HELD_OUT_SHARE = 0.15;
/** The log-odds of the median normal row, which sets the scale of the scores. */
const MEDIAN_LOG_ODDS = -4;

/** Normal rows in random order. A row that weighs less than the heaviest is left out that much more often. */
function drawNormalRows({ labels, weights, normalClass }: TrainingSet, most: number, random: Random): Int32Array {
  const normal = rowsWhere(labels.length, (row) => labels[row] === normalClass && (!weights || weights[row] > 0));
  const heaviest = weights ? normal.reduce((top, row) => Math.max(top, weights[row]), 0) : 1;
  const drawn = weights ? normal.filter((row) => random.float() * heaviest < weights[row]) : normal;
  return random.shuffle(drawn).subarray(0, most);
}

/** A change in a column that normal rows never vary is the plainest anomaly of all, so it is not scaled away. */
function fitScales(features: Features): FeatureScale[] {
  return fitScaler(features).features.map((scale) =>
    "categories" in scale ? scale : { ...scale, factor: scale.factor || 1, limit: INPUT_LIMIT },
  );
}

/** Runs of neighbouring features, each as wide as a mixture can be. */
function partScales(scales: readonly FeatureScale[]): FeatureScale[][] {
  const parts: FeatureScale[][] = [];
  let room = 0;
  for (const scale of scales) {
    const width = "categories" in scale ? scale.categories.length : 1;
    if (width > room) {
      parts.push([]);
      room = MOST_INPUTS;
    }
    parts[parts.length - 1].push(scale);
    room -= width;
  }
  return parts;
}

/** Where the rows name no class for anomalies, as in a stack, the commonest attack stands in. */
function anomalyClassOf(data: TrainingSet): number {
  if (data.anomalyClass !== undefined) return data.anomalyClass;
  const totals = classWeights(data).map((total, label) => (label === data.normalClass ? -1 : total));
  return totals.indexOf(Math.max(...totals));
}

/** Describes most of the normal rows, and sets the scale of the scores by the rest. Attack rows are never read. */
export async function fitAnomaly(
  data: TrainingSet,
  settings: Settings<typeof ANOMALY_PARAMETERS>,
  { seed, signal, onProgress, onNotice }: FitContext,
): Promise<AnomalyPredictor> {
  const { normalClass, classCount } = data;
  const rows = drawNormalRows(data, settings["max-rows"], new Random(seed));
  if (normalClass === undefined || rows.length === 0) {
    throw new InputError(
      "anomaly detection learns from normal rows, and there are none; name their label with --normal",
    );
  }
  const heldOut = Math.floor(rows.length * HELD_OUT_SHARE);
  if (settings["false-alarms"] * 2 < 1 / (heldOut + 1)) {
    onNotice?.("anomaly has few normal rows to learn from, so it will give more false alarms than it is set for.");
  }
  const features = featureRows(data.features, rows.subarray(heldOut));
  const pace = pacer(signal);
  const mixtures: Mixture[] = [];
  let first = 0;
  for (const scales of partScales(fitScales(features))) {
    onProgress?.({ task: "Describing the normal rows", done: first, total: features.columns.length });
    await pace();
    const own = featureColumns(features, rowIndices(first + scales.length).subarray(first));
    mixtures.push(fitMixture(own, new Scaler(scales), first, settings));
    first += scales.length;
  }
  signal?.throwIfAborted();
  const held = heldOut > 0 ? featureRows(data.features, rows.subarray(0, heldOut)) : features;
  const surprises = surprisesOf(mixtures, held).sort();
  const highest = surprises[held.rows - 1 - Math.floor(held.rows * settings["false-alarms"])];
  const spread = Math.max(1, (surprises[held.rows >> 1] - highest) / MEDIAN_LOG_ODDS);
  // A little above that row, so that its copies stay normal.
  const cut = highest + spread / 100;
  return new AnomalyPredictor({ mixtures, cut, spread, normalClass, anomalyClass: anomalyClassOf(data) }, classCount);
}
