// Reads the lines of logs. src/input/logs/staged-text.ts describes the memory.

export { cutCells, ipv4In, numberIn } from "./lines/cells";
export { findEither } from "./lines/find";
export { lookUp } from "./lines/known";
