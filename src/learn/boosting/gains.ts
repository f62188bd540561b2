import { resolveSettings } from "../settings.ts";
import { boostedGains } from "./boost.ts";
import boosting from "./boosting.learner.ts";
import { type BoostingSettings, recipeFor } from "./parameters.ts";
import type { Rows } from "./slots.ts";

/** Ranks features by a few rounds of classic gradient boosting, on the calling thread. */
export function boostingGains(set: Rows, options: { rounds: number; depth: number; seed: number }): Float32Array {
  const { rounds, depth, seed } = options;
  const settings = resolveSettings(boosting, { form: "classic", rounds, depth }) as BoostingSettings;
  return boostedGains(set, recipeFor(settings, seed));
}
