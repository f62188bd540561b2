import { InputError } from "../../core/errors.ts";
import { CRITERION_NAMES } from "../../metrics/scores.ts";
import { parseCandidates } from "../candidates.ts";
import { defineLearner } from "../learner.ts";
import { fitStack } from "./fit-stack.ts";
import { withUsualGrid } from "./usual-grid.ts";

export default defineLearner({
  name: "stacking",
  summary: "a final learner trained on the out-of-fold predictions of several others",
  parameters: {
    base: {
      type: "text",
      default: "forest,extra-trees,boosting(form=xgboost),boosting(form=lightgbm)",
      help: "the first level, like forest(trees=50),boosting(leaves=31|63); | separates values to search",
    },
    final: { type: "text", default: "boosting(form=classic rate=0.1)", help: "the second level, written likewise" },
    folds: { type: "integer", default: 5, min: 2, max: 100, help: "folds that give the out-of-fold predictions" },
    split: {
      type: "choice",
      default: "stratified",
      choices: ["stratified", "random"],
      help: "keep copies of a row in one fold, or let them cross",
    },
    refit: {
      type: "boolean",
      default: false,
      help: "refit base learners on all rows instead of averaging fold models",
    },
    tune: { type: "boolean", default: false, help: "search a small grid for each tree learner of the first level" },
    criterion: { type: "choice", default: "mcc", choices: CRITERION_NAMES, help: "what a grid search maximises" },
  },
  async fit(data, settings, context) {
    const [final, ...others] = parseCandidates(settings.final);
    if (others.length > 0) throw new InputError(`stacking's setting final takes one learner, not "${settings.final}"`);
    const base = parseCandidates(settings.base).map((one) => (settings.tune ? withUsualGrid(one) : one));
    return fitStack(data, { ...settings, base, final }, context);
  },
});
