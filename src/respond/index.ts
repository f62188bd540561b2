export type { Block } from "./blocking/block.ts";
export { addBlocks, type BlockSettings, enforceBlocks, removeBlocks } from "./blocking/manage-blocks.ts";
export { type BlockPolicy, decideBlocks } from "./blocking/policy.ts";
export { namedProtections, type Protection } from "./blocking/protections.ts";
export { describeIncident, type IncidentDescription } from "./describe.ts";
export { type EveRecord, toEveRecord } from "./eve.ts";
export { suggestFilter } from "./filters/suggest-filter.ts";
export { Geoip } from "./geoip.ts";
export type { WebhookSettings } from "./notify/settings.ts";
export type { BlockDecision, IncidentReport, Mark, NetworkOwner, SparedSource, SuggestedFilter } from "./report.ts";
export { type AddressRecord, lookUpAddress } from "./search/address-record.ts";
export { type ExportFormat, exportIncidents } from "./search/export-incidents.ts";
export { type FoundIncident, findIncidents, getIncident } from "./search/find-incidents.ts";
export type { IncidentSearch, IncidentState } from "./search/query.ts";
export {
  addIgnoreRule,
  type IgnoreRule,
  ignoreRules,
  type NewRule,
  removeIgnoreRules,
} from "./silence/ignore-rules.ts";
export { type Marking, markIncident } from "./silence/mark-incident.ts";
export type { RuleScope } from "./silence/rule-scope.ts";
export type { DetectorStatus } from "./store/detector-status.ts";
export { openStore, type Store } from "./store/store.ts";
export type { Announcement } from "./upstream/announcements.ts";
export {
  type AnnounceOptions,
  announceUpstream,
  type ListedAnnouncement,
  listUpstream,
  upstreamApplied,
  withdrawUpstream,
} from "./upstream/manage-upstream.ts";
export type { UpstreamRule } from "./upstream/rule.ts";
