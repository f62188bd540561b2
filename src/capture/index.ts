export { CaptureParser } from "./capture-parser.ts";
export { type CaptureDescription, describeCapture } from "./describe-capture.ts";
export { isCapture } from "./formats/recognise.ts";
export * from "./live/index.ts";
export { copyPacket, Fragment, Packet, Protocol, TcpFlag } from "./packet.ts";
export { type ReadPacketsOptions, readPackets } from "./read-packets.ts";
export * from "./records/index.ts";
export type { CaptureSummary, SkipReason } from "./summary.ts";
