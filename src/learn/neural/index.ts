export type { NeuralPredictor } from "../../model/neural/neural.predictor.ts";
