export { type Candidate, type Grid, parseCandidates } from "../candidates.ts";
export { fitStack, type StackDesign } from "./fit-stack.ts";
export { withUsualGrid } from "./usual-grid.ts";
