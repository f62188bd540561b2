import { LIMITS } from "../../model/neural/architecture.ts";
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
  name: "cnn-lstm",
  summary: "1-D convolution and pooling over the columns, read in order by an LSTM",
  parameters: {
    filters: FILTERS_PARAMETER,
    units: { type: "integer", default: 32, min: 1, max: LIMITS.units, help: "LSTM units" },
    hidden: hiddenParameter([32]),
    ...LOSS_PARAMETERS,
    ...TRAINING_PARAMETERS,
  },
  async fit(data, settings, context) {
    const architecture = {
      type: "cnn-lstm",
      filters: settings.filters,
      units: settings.units,
      hidden: checkedHidden(settings.hidden),
    } as const;
    return fitNetwork(data, architecture, chosenLoss(settings, data), settings, context);
  },
});
