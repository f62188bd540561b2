export type { Incident, IncidentSource } from "../incidents/incident.ts";
export { type DetectorSettings, detectorSettings, withDetectorSettings } from "./detector-settings.ts";
export { ATTACK_KINDS, type AttackKind } from "./list.ts";
export { Intel, type Listing } from "./listed/intel.ts";
export type { JudgedRow } from "./row-model.ts";
export { loadBundledDetector } from "./windows/bundled-model.ts";
export { type Verdict, WindowScorer } from "./windows/window-scorer.ts";
