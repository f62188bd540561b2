import type { Candidate } from "../learn/candidates.ts";
import { defineLearner } from "../learn/learner.ts";
import { countCodes } from "../table/arrays.ts";

const majority = defineLearner({
  name: "majority",
  summary: "always the commonest class of the training rows",
  parameters: {},
  async fit({ labels, classCount }) {
    const counts = countCodes(labels, classCount);
    const commonest = counts.indexOf(Math.max(...counts));
    return {
      kind: "majority",
      predict: ({ rows }) => new Float32Array(rows * classCount).map((_, at) => Number(at % classCount === commonest)),
      store: () => commonest,
    };
  },
});

/** What a learner must beat to have learned anything. */
export const MAJORITY_BASELINE: Candidate = { name: "majority class", learner: majority };
