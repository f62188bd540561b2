/** What the server and the page agree on. Times are milliseconds since 1970. */

import type { PhishVerdict } from "../phish/verdict.ts";
import type { Block } from "../respond/blocking/block.ts";
import type { Coverage } from "../respond/coverage.ts";
import type { Mark, SuggestedFilter } from "../respond/report.ts";
import type { IncidentState } from "../respond/search/query.ts";
import type { IgnoreRule } from "../respond/silence/ignore-rules.ts";
import type { RuleScope } from "../respond/silence/rule-scope.ts";
import type { ListedAnnouncement } from "../respond/upstream/manage-upstream.ts";

export const LIMITS = {
  urlBytes: 4 * 2 ** 20,
  urls: 10_000,
  /** Incidents or blocks in one answer. */
  rows: 1000,
};

/** Mean rates for each step from `from` on. The last step may be cut short by `to`. */
export interface TrafficSeries {
  readonly from: number;
  readonly to: number;
  readonly stepSeconds: number;
  readonly packetsPerSecond: readonly number[];
  readonly bitsPerSecond: readonly number[];
}

export interface SourceView {
  readonly address: string;
  readonly share: number;
  /** Its network's owner and country. */
  readonly owner?: string;
  /** What was done about it, in words. */
  readonly outcome: string;
  /** Why it met the bar for a block. */
  readonly grounds?: string;
  /** The range that blocks it now. */
  readonly blockedAs?: string;
}

export interface IncidentView {
  readonly id: string;
  readonly state: IncidentState;
  readonly mark?: Mark;
  readonly start: number;
  readonly end: number;
  readonly kind: string;
  /** Like "against", between the kind and the target. */
  readonly relation: string;
  /** In words, and as a range unless it is this server. */
  readonly target: string;
  readonly targetRange?: string;
  readonly names: readonly string[];
  readonly rate: string;
  readonly score: string;
  readonly size: string;
  readonly reasons: readonly string[];
  readonly sources: readonly SourceView[];
  readonly sourceCount: number;
  /** Whether the firewall took its blocks at the time. */
  readonly enforced: boolean;
  /** Where its sources stand now, and that in numbers. */
  readonly blocking?: "blocked" | "partly" | "would";
  readonly blockNote?: string;
  /** For a false alarm: the narrowest rule that would hide it, unless one in force does. */
  readonly offer?: RuleScope;
  readonly filter?: SuggestedFilter;
  /** Of a stored incident: how many of its packets were kept, and the command that cuts it from a capture. */
  readonly evidence?: { readonly packets: number; readonly command: string };
  /** Its BGP rules, and what its detector said of them. */
  readonly upstream?: { readonly rules: readonly ListedAnnouncement[]; readonly outcome: readonly string[] };
  readonly seenBy: readonly string[];
  readonly model: string;
}

/** Incidents that are on the chart but not in the list, and that start close together. `id` and `kind` are of one. */
export interface ChartMark extends Pick<IncidentView, "id" | "kind" | "start" | "end"> {
  readonly count: number;
}

export interface Timeline {
  readonly coverage: Coverage;
  readonly traffic: TrafficSeries;
  readonly incidents: readonly IncidentView[];
  /** Of which `incidents` may be only a part. */
  readonly incidentCount: number;
  readonly marks?: readonly ChartMark[];
  /** The incident that was asked for, wherever it lies. */
  readonly selected?: IncidentView;
}

export interface DetectorView {
  readonly name: string;
  readonly role: string;
  readonly state: "running" | "stopped" | "silent";
  readonly updated: number;
  /** The last sign of life of the run before it, if that died lately. */
  readonly followsDeath?: number;
  readonly packets?: number;
  readonly warnings: readonly string[];
}

export interface StoreSummary {
  /** As of `delaySeconds` ago. Absent while no detector runs, or none that counts packets. */
  readonly current?: { readonly packetsPerSecond: number; readonly bitsPerSecond: number };
  readonly delaySeconds: number;
  /** The length of the period that was listed, in seconds; absent for all time. */
  readonly span?: number;
  /** Present while a detector blocks: the revision of the blocks that its firewall holds, and why that may be stuck. */
  readonly firewall?: { readonly revision: number; readonly fault?: string };
  readonly ruleCount: number;
  /** Where the latest period ends. */
  readonly latest: number;
  readonly openCount: number;
  /** Incidents of any time. */
  readonly storedCount: number;
  readonly blockCount: number;
  readonly runningCount: number;
  readonly detectorCount: number;
  /** Those in trouble first. */
  readonly detectors: readonly DetectorView[];
}

export interface OverviewQuery {
  /** In seconds; everything if absent. `auto` is a period that shows the latest incident. */
  readonly span?: number | "auto";
  /** One to give whatever the period; with `focus`, the chart moves to it. */
  readonly incident?: string;
  readonly focus?: boolean;
  /** The end of the period. If absent, now while a detector runs, and otherwise the latest record. */
  readonly until?: number;
  readonly limit: number;
}

export interface Overview {
  readonly storePath: string;
  /** The largest capture that the server takes. */
  readonly uploadBytes: number;
  /** Absent while there is no store. */
  readonly data?: StoreSummary & Timeline;
}

export interface BlockView extends Block {
  /** The service in words. */
  readonly scope: string;
  /** In words, such as "9 min left". */
  readonly standing: string;
  readonly active: boolean;
}

export interface BlockPage {
  readonly blocks: readonly BlockView[];
  readonly count: number;
}

export interface BlockChange {
  /** Absent if no block was concerned. */
  readonly block?: Block;
  /** The store's, with the change. */
  readonly revision: number;
  /** Whether a running detector will carry the change to a firewall. */
  readonly followed: boolean;
  /** A range whose block still covers the address. */
  readonly coveredBy?: string;
  /** What carries a removal to the firewall if no detector does. */
  readonly command?: string;
}

export interface IncidentList {
  readonly incidents: readonly IncidentView[];
  readonly count: number;
}

/** Each kind's name and title. */
export type Kinds = readonly (readonly [name: string, title: string])[];

export interface SearchPage extends IncidentList {
  readonly kinds: Kinds;
}

export interface IncidentPage extends BlockPage {
  readonly incident: IncidentView;
  readonly traffic: TrafficSeries;
  readonly marks: readonly ChartMark[];
}

export interface AddressPage extends BlockPage {
  readonly address: string;
  readonly asSource: IncidentList;
  readonly asTarget: IncidentList;
  readonly rules: readonly IgnoreRule[];
}

export interface RulesPage {
  readonly rules: readonly IgnoreRule[];
  readonly kinds: Kinds;
}

export interface LineVerdict extends PhishVerdict {
  /** From 1, with blank lines and comments counted. */
  readonly line: number;
}

export interface CaptureResult extends Timeline {
  /** Of its earliest and latest traffic; absent if there is none. */
  readonly span?: { readonly start: number; readonly end: number };
  readonly packets: number;
  readonly conversations: number;
  readonly notices: readonly string[];
}
