import { defineLearner } from "../learner.ts";
import { fitNetwork } from "./fit.ts";
import { checkedHidden, chosenLoss, hiddenParameter, LOSS_PARAMETERS, TRAINING_PARAMETERS } from "./parameters.ts";

export default defineLearner({
  name: "mlp",
  summary: "feed-forward network, with focal loss for rare classes",
  parameters: { hidden: hiddenParameter([50, 30, 20]), ...LOSS_PARAMETERS, ...TRAINING_PARAMETERS },
  async fit(data, settings, context) {
    const architecture = { type: "mlp", hidden: checkedHidden(settings.hidden) } as const;
    return fitNetwork(data, architecture, chosenLoss(settings, data), settings, context);
  },
});
