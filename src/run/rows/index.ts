export { FLOW_PROFILES, type FlowProfileName } from "../../traffic/meter/profiles.ts";
export { flowColumns } from "./flow-rows.ts";
export { type FlowsSummary, type WriteFlowsOptions, writeFlows } from "./write-flows.ts";
