import { defineLearner } from "../learner.ts";
import { fitForest } from "./fit-forest.ts";
import { FOREST_PARAMETERS } from "./plan.ts";

export default defineLearner({
  name: "extra-trees",
  summary: "extremely randomised trees",
  parameters: { ...FOREST_PARAMETERS, bootstrap: { ...FOREST_PARAMETERS.bootstrap, default: false } },
  fit: (data, settings, context) => fitForest(data, { ...settings, randomCuts: true }, context),
});
