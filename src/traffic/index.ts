export { Conversations } from "./conversations/conversations.ts";
export * from "./records/index.ts";
export { type HostWindowOptions, HostWindows } from "./windows/host-windows.ts";
export { HOST_WINDOWS_PROFILE, WINDOW_FEATURES, type WindowFeatures } from "./windows/window-features.ts";
export { type HostWindowRow, hostWindowRows, readHostWindows } from "./windows/window-rows.ts";
export { WindowSummary } from "./windows/window-summary.ts";
