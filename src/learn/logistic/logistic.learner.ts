import { InputError } from "../../core/errors.ts";
import { pacer } from "../../core/pacer.ts";
import { NeuralPredictor } from "../../model/neural/neural.predictor.ts";
import { distinctSet } from "../kernel/distinct-set.ts";
import { defineLearner } from "../learner.ts";
import { fitInputs } from "../neural/inputs.ts";
import { TRAINING_PARAMETERS } from "../neural/parameters.ts";
import { descend } from "./lbfgs.ts";
import { penalisedLikelihood } from "./likelihood.ts";

/** The intercept of a class that had no rows. */
const NEVER = -1e30;

export default defineLearner({
  name: "logistic",
  summary: "multinomial logistic regression, the usual linear baseline",
  parameters: {
    c: { type: "number", default: 1, min: 1e-9, max: 1e9, help: "inverse strength of the L2 penalty" },
    iterations: { type: "integer", default: 1000, min: 1, max: 1_000_000, help: "most steps of L-BFGS" },
    tolerance: {
      type: "number",
      default: 1e-4,
      min: 0,
      max: 1,
      help: "stop when no slope of the mean loss is steeper",
    },
    scaling: TRAINING_PARAMETERS.scaling,
    "one-hot": { ...TRAINING_PARAMETERS["one-hot"], default: 128 },
  },
  async fit(data, { c, iterations, tolerance, scaling, "one-hot": oneHot }, context) {
    const pace = pacer(context.signal);
    await pace();
    const scaler = fitInputs(data.features, scaling, oneHot);
    const set = distinctSet(data, Number.POSITIVE_INFINITY, "", context);
    const [{ width }, { classes }] = [scaler, set];
    if (classes.length === 0) throw new InputError("every row has a weight of 0, so there is nothing to learn from");
    const point = new Float64Array(classes.length * (width + 1));
    // Two classes share one plane, half each, so twice the penalty is that of the usual single set of weights.
    const objective = penalisedLikelihood(set, scaler, (classes.length === 2 ? 2 : 1) / c);
    let steps = 0;
    for (const loss of descend(objective, point, tolerance)) {
      context.record?.("training loss", loss);
      if (++steps === iterations) break;
      context.onProgress?.({ task: "Fitting the weights", done: steps });
      await pace();
    }
    if (steps === iterations)
      context.onNotice?.(`logistic has not converged in ${steps} steps; raise the setting iterations.`);
    const weights = new Float32Array(data.classCount * (width + 1)).fill(NEVER, data.classCount * width);
    for (const [at, label] of classes.entries()) {
      weights.set(point.subarray(at * width, (at + 1) * width), label * width);
      weights[data.classCount * width + label] = point[classes.length * width + at];
    }
    const blueprint = { architecture: { type: "mlp", hidden: [] }, inputs: width, classes: data.classCount } as const;
    return new NeuralPredictor(blueprint, scaler, weights);
  },
});
