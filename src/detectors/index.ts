export type { Incident, IncidentSource } from "../incidents/incident.ts";
export { ATTACK_KINDS, type AttackKind } from "./list.ts";
export { loadBundledDetector } from "./windows/bundled-model.ts";
export { type DetectorSettings, detectorSettings, withDetectorSettings } from "./windows/detector-settings.ts";
export { type Verdict, WindowScorer } from "./windows/window-scorer.ts";
