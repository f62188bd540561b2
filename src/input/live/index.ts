export type { LiveSource } from "./capture-programs.ts";
export { LiveCapture, type LiveCaptureOptions, type LiveSummary } from "./live-capture.ts";
