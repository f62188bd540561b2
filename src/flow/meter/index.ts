export { flowColumns } from "./flow-rows.ts";
export { FLOW_PROFILES, type FlowProfileName } from "./profiles.ts";
export { type FlowsSummary, type WriteFlowsOptions, writeFlows } from "./write-flows.ts";
