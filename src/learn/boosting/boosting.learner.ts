import { defineLearner } from "../learner.ts";
import { binTrainingSet } from "../trees/binned-set.ts";
import { boost } from "./boost.ts";
import { BOOSTING_PARAMETERS, recipeFor } from "./parameters.ts";

export default defineLearner({
  name: "boosting",
  summary: "gradient-boosted trees, in classic, XGBoost or LightGBM form",
  parameters: BOOSTING_PARAMETERS,
  fit: (data, settings, context) =>
    boost(binTrainingSet(data, settings.bins), recipeFor(settings, context.seed), context),
});
