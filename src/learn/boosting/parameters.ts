import type { ParameterSchema, Settings } from "../learner.ts";
import { MAX_LEAVES } from "./kernel.ts";

const SAMPLINGS = ["gradient", "one-side", "uniform", "none"] as const;

const FORMS = {
  weir: { depthWise: false, secondOrder: true, depth: Number.POSITIVE_INFINITY, sampling: "gradient" },
  classic: { depthWise: true, secondOrder: false, depth: 3, sampling: "none" },
  xgboost: { depthWise: true, secondOrder: true, depth: 6, sampling: "gradient" },
  lightgbm: { depthWise: false, secondOrder: true, depth: Number.POSITIVE_INFINITY, sampling: "one-side" },
} as const;
const LEAF_WISE_LEAVES = 31;

export const BOOSTING_PARAMETERS = {
  form: {
    type: "choice",
    default: "weir",
    choices: ["weir", "classic", "xgboost", "lightgbm"],
    help: "how trees grow and rows are sampled",
  },
  rounds: { type: "integer", default: 100, min: 1, max: 100_000, help: "trees for each class" },
  leaves: { type: "integer", default: 0, min: 0, max: MAX_LEAVES, help: "most leaves in a tree; 0 for the form's own" },
  depth: { type: "integer", default: 0, min: 0, max: MAX_LEAVES, help: "most splits on a path; 0 for the form's own" },
  rate: { type: "number", default: 0.1, min: 1e-4, max: 1, help: "share of each tree's step that is taken" },
  l1: { type: "number", default: 0, min: 0, max: 1e9, help: "penalty on the size of leaf values" },
  l2: { type: "number", default: 1, min: 0, max: 1e9, help: "penalty on the square of leaf values" },
  "min-leaf": { type: "integer", default: 3, min: 1, max: 1e9, help: "fewest rows in a leaf" },
  "min-hessian": { type: "number", default: 0.01, min: 0, max: 1e9, help: "least summed hessian in a leaf" },
  "min-gain": { type: "number", default: 0.1, min: 0, max: 1e9, help: "least gain that earns a split" },
  "max-step": { type: "number", default: 1, min: 0.001, max: 10, help: "most that one tree may move a score" },
  features: { type: "number", default: 1, min: 0.001, max: 1, help: "share of the features offered to each tree" },
  sampling: {
    type: "choice",
    default: "form",
    choices: ["form", ...SAMPLINGS],
    help: "how each tree's rows are drawn",
  },
  sample: { type: "number", default: 0.05, min: 0.001, max: 1, help: "share of the rows drawn at random" },
  top: { type: "number", default: 0.2, min: 0, max: 1, help: "share of rows that one-side sampling always keeps" },
  bins: { type: "integer", default: 255, min: 2, max: 255, help: "most bins for a feature" },
  "coarse-bins": { type: "integer", default: 32, min: 4, max: 255, help: "bins used to shortlist a split's features" },
} as const satisfies ParameterSchema;

export type BoostingSettings = Settings<typeof BOOSTING_PARAMETERS>;

/** The settings with the form's choices filled in. */
export type Recipe = Omit<BoostingSettings, "sampling"> & {
  readonly sampling: (typeof SAMPLINGS)[number];
  readonly depthWise: boolean;
  /** Whether splits weigh rows by their hessians. Leaf values always do. */
  readonly secondOrder: boolean;
  readonly seed: number;
};

export function recipeFor(settings: BoostingSettings, seed: number): Recipe {
  const form = FORMS[settings.form];
  const depth = settings.depth || form.depth;
  return {
    ...settings,
    ...form,
    depth,
    leaves: Math.min(2 ** depth, settings.leaves || (form.depthWise ? MAX_LEAVES : LEAF_WISE_LEAVES)),
    sampling: settings.sampling === "form" ? form.sampling : settings.sampling,
    seed,
  };
}
