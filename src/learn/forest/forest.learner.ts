import { defineLearner } from "../learner.ts";
import { fitForest } from "./fit-forest.ts";
import { FOREST_PARAMETERS } from "./plan.ts";

export default defineLearner({
  name: "forest",
  summary: "random forest",
  parameters: FOREST_PARAMETERS,
  fit: fitForest,
});
