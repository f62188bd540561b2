import { pacer } from "../../core/pacer.ts";
import { Knn, MOST_NEIGHBOURS, VOTES } from "../../model/kernel/knn.ts";
import { fitScaler, SCALING_PARAMETER } from "../../model/scaler.ts";
import { defineLearner } from "../learner.ts";
import { distinctSet } from "./distinct-set.ts";

export default defineLearner({
  name: "knn",
  summary: "a vote among the nearest training rows",
  parameters: {
    neighbours: { type: "integer", default: 5, min: 1, max: MOST_NEIGHBOURS, help: "how many rows vote" },
    vote: { type: "choice", default: "uniform", choices: VOTES, help: "whether nearer rows count for more" },
    scaling: SCALING_PARAMETER,
    "max-rows": {
      type: "integer",
      default: 150_000,
      min: 1,
      max: 1e9,
      help: "most distinct rows that the model keeps",
    },
  },
  async fit(data, { neighbours, vote, scaling, "max-rows": limit }, context) {
    await pacer(context.signal)();
    const reason = "k-NN compares each new row with every row that it keeps";
    const { features, labels, counts, weights } = distinctSet(data, limit, reason, context);
    const kept = { scaler: fitScaler(data.features, { scaling }), features };
    context.onProgress?.({ task: "Keeping rows", done: features.rows, total: features.rows });
    return new Knn({ kept, labels, counts, weights, neighbours, vote }, data.classCount);
  },
});
