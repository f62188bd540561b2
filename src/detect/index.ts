export { type Calibration, type CalibrationChange, calibrateDetector } from "./calibrate.ts";
export {
  createDetector,
  type Detector,
  type DetectorCounters,
  type DetectorOptions,
  loadBundledDetector,
} from "./detector.ts";
export { type DetectorSettings, detectorSettings, withDetectorSettings } from "./detector-settings.ts";
export { FlowDetector } from "./flow-model/flow-detector.ts";
export { ATTACK_KINDS, type AttackKind, type Incident, type IncidentSource } from "./incident.ts";
export type { TrafficSecond } from "./traffic-totals.ts";
export { type Verdict, WindowScorer } from "./window-scorer.ts";
