import { ATTENTIONS, FUSIONS, LIMITS, SQUASHES } from "../../model/neural/architecture.ts";
import { defineLearner } from "../learner.ts";
import { fitNetwork } from "./fit.ts";
import { TRAINING_PARAMETERS } from "./parameters.ts";

export default defineLearner({
  name: "capsule",
  summary: "capsule network over a convolution and random attention, fused at a learned rate",
  parameters: {
    maps: { type: "integer", default: 4, min: 1, max: LIMITS.maps, help: "convolution maps" },
    "capsule-size": {
      type: "integer",
      default: 8,
      min: 1,
      max: LIMITS.capsuleSize,
      help: "numbers in a class capsule",
    },
    attention: { type: "choice", default: "random", choices: ATTENTIONS, help: "where global features come from" },
    fusion: { type: "choice", default: "learned", choices: FUSIONS, help: "how local and global features are joined" },
    squash: { type: "choice", default: "changed", choices: SQUASHES, help: "changed shrinks short vectors less" },
    iterations: { type: "integer", default: 4, min: 1, max: LIMITS.iterations, help: "rounds of dynamic routing" },
    ...TRAINING_PARAMETERS,
    epochs: { ...TRAINING_PARAMETERS.epochs, default: 20 },
    rate: { ...TRAINING_PARAMETERS.rate, default: 0.01 },
    "one-hot": { ...TRAINING_PARAMETERS["one-hot"], default: 0 },
  },
  fit(data, settings, context) {
    const { maps, "capsule-size": capsuleSize, attention, fusion, squash, iterations } = settings;
    const architecture = { type: "capsule", maps, capsuleSize, attention, fusion, squash, iterations } as const;
    return fitNetwork(data, architecture, { type: "margin" }, settings, context);
  },
});
