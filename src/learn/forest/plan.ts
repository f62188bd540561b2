import type { ParameterSchema, Settings } from "../learner.ts";
import { MAX_DEPTH } from "./workspace.ts";

/** What every kind of forest takes. */
export const FOREST_PARAMETERS = {
  trees: { type: "integer", default: 100, min: 1, max: 100_000, help: "number of trees" },
  depth: { type: "integer", default: 0, min: 0, max: MAX_DEPTH, help: `most splits on a path; 0 for ${MAX_DEPTH}` },
  "min-leaf": { type: "integer", default: 1, min: 1, max: 1_000_000, help: "fewest sampled rows in a leaf" },
  features: {
    type: "integer",
    default: 0,
    min: 0,
    max: 1_000_000,
    help: "features in each draw; 0 for the square root of their number",
  },
  draw: { type: "choice", default: "node", choices: ["node", "tree"], help: "draw features for each node or tree" },
  sample: {
    type: "number",
    default: 1,
    min: 0.001,
    max: 1,
    help: "size of each tree's sample, as a share of the rows",
  },
  bootstrap: { type: "boolean", default: true, help: "sample with replacement" },
  vote: {
    type: "choice",
    default: "equal",
    choices: ["equal", "out-of-bag"],
    help: "weigh trees equally, or by their accuracy on the rows outside their sample",
  },
  "split-rows": {
    type: "integer",
    default: 256,
    min: 0,
    max: 1_000_000_000,
    help: "rows of each class that choose a large node's split; 0 for all",
  },
  bins: { type: "integer", default: 255, min: 2, max: 255, help: "most bins for a feature" },
} as const satisfies ParameterSchema;

export const RANKING_PARAMETERS = {
  ranker: {
    type: "choice",
    default: "forest",
    choices: ["forest", "boosting"],
    help: "what ranks each tree's features",
  },
  "ranker-size": { type: "integer", default: 6, min: 2, max: 1000, help: "the ranker's trees or boosting rounds" },
  "ranker-depth": {
    type: "integer",
    default: 0,
    min: 0,
    max: 30,
    help: "depth of the ranker's trees; 0 for 8 in a forest and 3 in boosting",
  },
  keep: {
    type: "number",
    default: 0.5,
    min: 0.001,
    max: 1,
    help: "top share of the ranked features that a tree keeps",
  },
} as const satisfies ParameterSchema;

export type Ranking = Settings<typeof RANKING_PARAMETERS>;

/** Everything that decides how one tree grows. */
export interface ForestPlan extends Settings<typeof FOREST_PARAMETERS> {
  readonly randomCuts?: boolean;
  readonly ranking?: Ranking;
}

export function squareRootOf(featureCount: number): number {
  return Math.max(1, Math.floor(Math.sqrt(featureCount)));
}
