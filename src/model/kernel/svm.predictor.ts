import * as v from "valibot";
import type { RestorePredictor } from "../predictor.ts";
import { restoreScaler } from "../scaler.ts";
import { restoreExpansion } from "./expansion.ts";
import { Counts, Numbers } from "./stored-arrays.ts";
import { linearDecisions, type PairDecisions, radialDecisions, Svm } from "./svm.ts";

const StoredDecisions = v.union([
  v.object({ scaler: v.unknown(), planes: v.array(Numbers) }),
  v.object({ expansion: v.unknown() }),
]);
const StoredSvm = v.object({ classes: Counts, decisions: StoredDecisions, slopes: Numbers, offsets: Numbers });

function restoreDecisions(
  stored: v.InferOutput<typeof StoredDecisions>,
  featureCount: number,
  classes: number,
  pairs: number,
): PairDecisions {
  if ("planes" in stored) {
    const scaler = restoreScaler(stored.scaler, featureCount);
    const fits = stored.planes.length === pairs && stored.planes.every(({ length }) => length === scaler.width);
    if (fits) return linearDecisions(scaler, stored.planes);
  } else {
    const expansion = restoreExpansion(stored.expansion, featureCount);
    const { segments, coefficients } = expansion.parts;
    if (segments.length === classes && coefficients.length === classes - 1) return radialDecisions(expansion);
  }
  throw new Error("its machines do not match its classes and columns");
}

const restore: RestorePredictor = (stored, { featureCount, classCount }) => {
  const { classes, decisions, slopes, offsets } = v.parse(StoredSvm, stored);
  const pairs = (classes.length * (classes.length - 1)) / 2;
  const ascending = classes.every((label, at) => label < (classes[at + 1] ?? classCount));
  if (classes.length === 0 || !ascending || slopes.length !== pairs || offsets.length !== pairs) {
    throw new Error("its machines do not match its classes");
  }
  const restored = restoreDecisions(decisions, featureCount, classes.length, pairs);
  return new Svm({ classes, decisions: restored, slopes, offsets }, classCount);
};

export default restore;
