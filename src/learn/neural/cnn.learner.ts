import { defineLearner } from "../learner.ts";
import { fitNetwork } from "./fit.ts";
import {
  checkedHidden,
  chosenLoss,
  FILTERS_PARAMETER,
  hiddenParameter,
  LOSS_PARAMETERS,
  TRAINING_PARAMETERS,
} from "./parameters.ts";

export default defineLearner({
  name: "cnn",
  summary: "1-D convolution and pooling over the columns, then dense layers",
  parameters: { filters: FILTERS_PARAMETER, hidden: hiddenParameter([32]), ...LOSS_PARAMETERS, ...TRAINING_PARAMETERS },
  async fit(data, settings, context) {
    const architecture = { type: "cnn", filters: settings.filters, hidden: checkedHidden(settings.hidden) } as const;
    return fitNetwork(data, architecture, chosenLoss(settings, data), settings, context);
  },
});
