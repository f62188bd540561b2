export { ATTACK_KINDS, type AttackKind, type Incident, type IncidentSource } from "../incidents/incident.ts";
export { type Calibration, type CalibrationChange, calibrateDetector } from "../run/calibrate.ts";
export type { TrafficSecond } from "../traffic/traffic-totals.ts";
export {
  createDetector,
  type Detector,
  type DetectorCounters,
  type DetectorOptions,
  loadBundledDetector,
} from "./detector.ts";
export { FlowDetector } from "./flows/flow-detector.ts";
export { type DetectorSettings, detectorSettings, withDetectorSettings } from "./windows/detector-settings.ts";
export { type Verdict, WindowScorer } from "./windows/window-scorer.ts";
