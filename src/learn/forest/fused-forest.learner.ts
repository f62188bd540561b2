import { defineLearner } from "../learner.ts";
import { fitForest } from "./fit-forest.ts";
import { FOREST_PARAMETERS, RANKING_PARAMETERS } from "./plan.ts";

export default defineLearner({
  name: "fused-forest",
  summary: "random forest in which each tree first selects features on its own sample",
  parameters: {
    ...FOREST_PARAMETERS,
    vote: { ...FOREST_PARAMETERS.vote, default: "out-of-bag" },
    ...RANKING_PARAMETERS,
  },
  fit: (data, settings, context) => fitForest(data, { ...settings, ranking: settings }, context),
});
