import { InputError } from "../../core/errors.ts";
import { LARGEST_GAMMA } from "../../model/kernel/expansion.ts";
import { Svm } from "../../model/kernel/svm.ts";
import { fitScaler, SCALING_PARAMETER } from "../../model/scaler.ts";
import { defineLearner } from "../learner.ts";
import { distinctSet } from "./distinct-set.ts";
import { fitSvm } from "./fit-svm.ts";
import { chooseGamma } from "./gamma.ts";

const ROW_LIMITS = {
  rbf: { rows: 50_000, reason: "a kernel SVM's time grows with the square of its rows" },
  linear: { rows: 1_000_000, reason: "a linear SVM gains little from more" },
};

export default defineLearner({
  name: "svm",
  summary: "support vector machines, radial or linear, one for each pair of classes",
  parameters: {
    kernel: { type: "choice", default: "rbf", choices: ["rbf", "linear"], help: "the shape of the boundary" },
    c: { type: "number", default: 1, min: 1e-6, max: 1e6, help: "the cost of a row on the wrong side of the margin" },
    gamma: { type: "number", default: 0, min: 0, max: LARGEST_GAMMA, help: "rbf narrowness; 0 for 1 / total variance" },
    tolerance: { type: "number", default: 0.001, min: 1e-5, max: 1, help: "how near the optimum to stop" },
    scaling: SCALING_PARAMETER,
    "max-rows": {
      type: "integer",
      default: 0,
      min: 0,
      max: 1e9,
      help: `most distinct rows used; 0 for ${ROW_LIMITS.rbf.rows} (rbf) or ${ROW_LIMITS.linear.rows} (linear)`,
    },
  },
  async fit(data, settings, context) {
    const { kernel, c, tolerance, scaling } = settings;
    const { rows, reason } = ROW_LIMITS[kernel];
    context.signal?.throwIfAborted();
    const set = distinctSet(data, settings["max-rows"] || rows, reason, context);
    if (set.classes.length === 0) throw new InputError("no row has any weight; give at least one a weight above 0");
    const scaler = fitScaler(data.features, { scaling });
    const gamma = kernel === "rbf" ? chooseGamma(settings.gamma, scaler, data.features) : 0;
    return new Svm(await fitSvm(set, scaler, { gamma, c, tolerance, seed: context.seed }, context), data.classCount);
  },
});
