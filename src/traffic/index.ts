export { Conversations } from "./conversations/conversations.ts";
export { FLOW_PROFILES, type FlowProfileName } from "./meter/profiles.ts";
export type { Observation } from "./observation.ts";
export { RecordWindows } from "./records/record-windows.ts";
export type { TrafficSecond } from "./traffic-totals.ts";
export { type HostWindowOptions, HostWindows } from "./windows/host-windows.ts";
export { HOST_WINDOWS_PROFILE, WINDOW_FEATURES, type WindowFeatures } from "./windows/window-features.ts";
export { type HostWindowRow, hostWindowRows } from "./windows/window-rows.ts";
export { WindowSummary } from "./windows/window-summary.ts";
