export { scoreClaimed } from "./trials.ts";
