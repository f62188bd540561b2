export * from "./live/index.ts";
export { CaptureParser } from "./packets/capture-parser.ts";
export { type CaptureDescription, describeCapture } from "./packets/describe-capture.ts";
export { isCapture } from "./packets/formats/recognise.ts";
export { copyPacket, Fragment, Packet, Protocol, TcpFlag } from "./packets/packet.ts";
export { type ReadPacketsOptions, readPackets } from "./packets/read-packets.ts";
export type { CaptureSummary, SkipReason } from "./packets/summary.ts";
export * from "./records/index.ts";
