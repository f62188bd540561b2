// The inner loops of gradient boosting. src/learn/boosting/kernel.ts describes each function and the layouts.
export { addNarrowRows, addWideRows, completeHistogram, rateFeatures, subtractHistogram } from "./boosting/histogram";
export { countEntries, writeNarrowEntries, writeWideEntries } from "./boosting/rows";
export { newtonHessian, quantise, sampleRows, sumResiduals } from "./boosting/sample";
export { applyTree, normalise } from "./boosting/scores";
export { bestCut, listBins, listRows, partition, sortByStep } from "./boosting/split";
