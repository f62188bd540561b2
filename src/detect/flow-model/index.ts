export { FlowDetector } from "./flow-detector.ts";
