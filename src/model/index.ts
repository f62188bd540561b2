export { describeModel, type ModelDescription } from "./describe-model.ts";
export { encodeTable } from "./encoding.ts";
export { featureColumns, featureRows } from "./features.ts";
export type { Labelling, Model, ModelColumn, Provenance } from "./model.ts";
export { decodeModel, encodeModel, loadModel, saveModel } from "./model-file.ts";
export { type Predictions, predictTable } from "./predict.ts";
export type { Features, Predictor, Stored } from "./predictor.ts";
export { RoutedPredictor } from "./routed.predictor.ts";
