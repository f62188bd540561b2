export type { Block } from "./blocking/block.ts";
export { addBlocks, type BlockSettings, enforceBlocks, removeBlocks } from "./blocking/manage-blocks.ts";
export { type BlockPolicy, decideBlocks } from "./blocking/policy.ts";
export { namedProtections, type Protection } from "./blocking/protections.ts";
export { describeIncident, type IncidentDescription } from "./describe.ts";
export { type EveRecord, toEveRecord } from "./eve.ts";
export { suggestFilter } from "./filters/suggest-filter.ts";
export type { BlockDecision, IncidentReport, SparedSource, SuggestedFilter } from "./report.ts";
export { type DetectorStatus, openStore, type Store } from "./store/store.ts";
