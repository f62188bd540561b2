export type { KernelPca } from "../model/kernel/kernel-pca.ts";
export {
  type ApplyOptions,
  type FilePredictions,
  predictFiles,
  predictionTable,
  readTableFor,
  tableForModel,
} from "./apply.ts";
export { fitKernelPca, type KernelPcaOptions } from "./kernel/fit-kernel-pca.ts";
export type { FitContext, Learner, Parameter, ParameterSchema, Settings, TrainingSet } from "./learner.ts";
export { defineLearner } from "./learner.ts";
export { learnerNames, loadLearner } from "./learners.ts";
export { type FitOptions, fitPipeline } from "./pipeline.ts";
export { type PreparedTable, type PrepareOptions, prepareTable } from "./prepare.ts";
export { type GivenSettings, resolveSettings } from "./settings.ts";
export { fitModel, type ModelOptions, type TrainOptions, trainFiles, trainModel } from "./train.ts";
export { trainingColumns, trainingRows } from "./training-set.ts";
