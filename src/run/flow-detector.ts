import { FlowModelDetector } from "../detectors/flows/flow-detector.ts";
import type { Model } from "../model/model.ts";
import { type DetectorOptions, Pipeline } from "./pipeline.ts";

/** Runs a model of flows, and no other detector. */
export class FlowDetector extends Pipeline {
  constructor(model: Model, options: DetectorOptions) {
    super([FlowModelDetector], model, options);
  }
}
