import { InputError } from "../../core/errors.ts";
import { HybridPredictor } from "../../model/anomaly/hybrid.predictor.ts";
import { parseCandidates } from "../candidates.ts";
import { defineLearner } from "../learner.ts";
import { DEFAULT_LEARNER } from "../learners.ts";
import { fitPipeline } from "../pipeline.ts";
import { ANOMALY_PARAMETERS, fitAnomaly } from "./fit-anomaly.ts";

export default defineLearner({
  name: "hybrid",
  summary: "a supervised learner for the attacks in the training rows, with anomaly beside it for those that are not",
  anomalies: "also",
  parameters: {
    supervised: { type: "text", default: DEFAULT_LEARNER, help: "the supervised learner, like forest(trees=50)" },
    ...ANOMALY_PARAMETERS,
  },
  async fit(data, settings, context) {
    const [candidate, ...others] = parseCandidates(settings.supervised);
    if (others.length > 0 || candidate.grid) {
      throw new InputError(`hybrid's setting supervised takes one learner with no grid, not "${settings.supervised}"`);
    }
    const anomaly = await fitAnomaly(data, settings, context);
    return new HybridPredictor(await fitPipeline(data, { ...candidate, ...context }), anomaly);
  },
});
