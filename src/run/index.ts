export { type Calibration, type CalibrationChange, type CalibrationOptions, calibrateDetector } from "./calibrate.ts";
export { readConfiguration } from "./configuration.ts";
export { Detection, type DetectionOptions, detectIncidents } from "./detection.ts";
export { type Extracted, type ExtractOptions, extractIncident } from "./extract-incident.ts";
export { FlowDetector } from "./flow-detector.ts";
export {
  createDetector,
  type DetectorCounters,
  type DetectorOptions,
  type TrafficDetector as Detector,
} from "./pipeline.ts";
export { flowColumns } from "./rows/flow-rows.ts";
export { readHostWindows } from "./rows/read-host-windows.ts";
export { type FlowsSummary, type WriteFlowsOptions, writeFlows } from "./rows/write-flows.ts";
export { chooseTrafficInput, type DetectSettings } from "./settings.ts";
