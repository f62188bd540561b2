import type { Settings } from "../learner.ts";
import type { SEARCH_PARAMETERS } from "./methods.ts";
import type { SubsetScores, Trials } from "./trials.ts";

/** The result of keeping the `features` best-ranked features, which are those that score `threshold` or more. */
export interface CurvePoint extends SubsetScores {
  readonly features: number;
  readonly threshold: number;
  /** It beats the point before it and is no worse than the one after. */
  readonly peak: boolean;
}

export interface PrefixSearch {
  readonly ranking: readonly number[];
  readonly scores: readonly number[];
  readonly curve: readonly CurvePoint[];
  readonly selected: readonly number[];
  readonly threshold: number;
}

/** Feature indices, highest score first. */
export function rankByScore(scores: readonly number[]): number[] {
  return [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
}

/** Every size from 1 while `steps` allows, and then sizes that grow by a constant factor up to `most`. */
function subsetSizes(most: number, steps: number): number[] {
  const count = Math.min(most, steps);
  const sizes = Array.from({ length: count }, (_, at) => Math.max(at + 1, Math.round(most ** ((at + 1) / count))));
  return [...new Set(sizes)];
}

/** Finds the prefix of the ranking that does best by `measure`. */
export async function searchPrefixes(
  scores: readonly number[],
  trials: () => Trials,
  measure: "accuracy" | "informedness",
  { count, steps, tolerance }: Settings<typeof SEARCH_PARAMETERS>,
): Promise<PrefixSearch> {
  const ranking = rankByScore(scores);
  const keep = (size: number, curve: CurvePoint[]): PrefixSearch => {
    const selected = ranking.slice(0, size);
    return { ranking, scores, curve, selected, threshold: scores[selected[selected.length - 1]] };
  };
  if (count > 0) return keep(count, []);
  const sizes = subsetSizes(scores.length, steps);
  const prefixes = sizes.map((size) => ranking.slice(0, size));
  const results = await trials().scoreEach(prefixes, "Trying subsets of features");
  const values = results.map((result) => result[measure]);
  const curve = results.map((result, at) => ({
    features: sizes[at],
    threshold: scores[ranking[sizes[at] - 1]],
    ...result,
    peak: !(values[at] <= values[at - 1] || values[at] < values[at + 1]),
  }));
  const best = Math.max(...values);
  return keep(sizes[values.findIndex((value) => value >= best - tolerance)], curve);
}
