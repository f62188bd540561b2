import { MISSING_BIN } from "../../model/trees/bins.ts";
import type { TrainingSet } from "../learner.ts";
import { binTrainingSet } from "../trees/binned-set.ts";
import { discretise, symmetricUncertainty } from "./information.ts";
import { rankByScore } from "./search.ts";

/** Equal uncertainties must compare as equal whatever the order of their sums. */
const ROUNDING = 1e-12;

export interface Redundancy {
  readonly feature: number;
  /** The kept feature that says at least as much about this one as this one says about the class. */
  readonly coveredBy: number;
  readonly uncertainty: number;
}

export interface FcbfResult {
  /** Each feature's symmetric uncertainty with the class. */
  readonly relevance: readonly number[];
  /** The candidates that no other covers, most relevant first. Any delta keeps a prefix of them. */
  readonly predominant: readonly number[];
  readonly redundant: readonly Redundancy[];
}

/**
 * Yu and Liu's fast correlation-based filter, before its threshold is applied. Gives its result at any `tolerance` for
 * redundancy: at 0, their rule, a feature is covered by one that says as much about it as it says about the class, and
 * at 1 only by one that says everything about it.
 */
export function fcbf(data: TrainingSet): (candidates: readonly number[], tolerance: number) => FcbfResult {
  const { bins, columns, labels, classCount, counts } = binTrainingSet(data);
  const classes = { codes: labels, size: classCount };
  const variables = columns.map((codes, feature) =>
    bins[feature].categories ? { codes, size: MISSING_BIN + 1 } : discretise(codes, classes, counts),
  );
  const relevance = variables.map((variable) => symmetricUncertainty(variable, classes, counts));
  const ranked = rankByScore(relevance);
  const known = relevance.map(() => new Map<number, number>());

  function findCover(feature: number, predominant: readonly number[], tolerance: number): Redundancy | undefined {
    const bar = relevance[feature] + tolerance * (1 - relevance[feature]) - ROUNDING;
    for (const coveredBy of predominant) {
      const uncertainty =
        known[feature].get(coveredBy) ?? symmetricUncertainty(variables[feature], variables[coveredBy], counts);
      known[feature].set(coveredBy, uncertainty);
      if (uncertainty >= bar) return { feature, coveredBy, uncertainty };
    }
    return undefined;
  }

  return (candidates, tolerance) => {
    const offered = new Set(candidates);
    const predominant: number[] = [];
    const redundant: Redundancy[] = [];
    for (const feature of ranked.filter((one) => offered.has(one))) {
      const cover = findCover(feature, predominant, tolerance);
      if (cover) redundant.push(cover);
      else predominant.push(feature);
    }
    return { relevance, predominant, redundant };
  };
}
