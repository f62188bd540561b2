import type { Candidate, Grid } from "../candidates.ts";

const FOREST_GRID = { depth: [0, 16], "min-leaf": [1, 3] };

function usualGrid({ learner, settings = {} }: Candidate): Grid {
  if (learner === "forest" || learner === "extra-trees" || learner === "fused-forest") return FOREST_GRID;
  if (learner !== "boosting") return {};
  const depthWise = settings.form === "xgboost" || settings.form === "classic";
  return { rounds: [100, 300], ...(depthWise ? { depth: [6, 10] } : { leaves: [31, 63] }) };
}

/** Gives a tree learner that has no grid a small one, over the settings that it leaves open. */
export function withUsualGrid(candidate: Candidate): Candidate {
  const open = Object.entries(usualGrid(candidate)).filter(([name]) => candidate.settings?.[name] === undefined);
  return { grid: Object.fromEntries(open), ...candidate };
}
