/** What the server and the page agree on. Times are milliseconds since 1970. */

import type { PhishVerdict } from "../phish/verdict.ts";
import type { Block } from "../respond/blocking/block.ts";
import type { Coverage } from "../respond/coverage.ts";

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
  /** What was done about it, in words. */
  readonly outcome: string;
  /** Why it met the bar for a block. */
  readonly grounds?: string;
  /** The range that blocks it now. */
  readonly blockedAs?: string;
}

export interface IncidentView {
  readonly id: string;
  /** `unfinished` was never closed, since its detector went away. */
  readonly state: "open" | "closed" | "unfinished";
  readonly start: number;
  readonly end: number;
  readonly kind: string;
  readonly target: string;
  readonly rate: string;
  readonly score: string;
  readonly size: string;
  readonly reasons: readonly string[];
  readonly sources: readonly SourceView[];
  readonly sourceCount: number;
  /** How many ranges the policy chose, and whether the firewall took them. */
  readonly blockCount: number;
  readonly enforced: boolean;
  readonly filter?: { readonly nftables: string; readonly bpf: string };
  readonly seenBy: readonly string[];
  readonly model: string;
}

export interface Timeline {
  readonly coverage: Coverage;
  readonly traffic: TrafficSeries;
  readonly incidents: readonly IncidentView[];
  /** Of which `incidents` may be only a part. */
  readonly incidentCount: number;
}

export interface DetectorView {
  readonly name: string;
  readonly role: string;
  readonly state: "running" | "stopped" | "silent";
  readonly updated: number;
  readonly packets?: number;
  readonly warnings: readonly string[];
}

export interface StoreSummary {
  /** Of the latest second; absent while no detector runs. */
  readonly current?: { readonly packetsPerSecond: number; readonly bitsPerSecond: number };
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
  /** In seconds; everything if absent. */
  readonly span?: number;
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

export interface BlockPage {
  readonly now: number;
  /** `scope` is the service in words. */
  readonly blocks: readonly (Block & { readonly scope: string })[];
  readonly count: number;
}

export interface BlockChange {
  readonly block: Block;
  /** Whether a running detector or enforcer will carry the change to a firewall. */
  readonly followed: boolean;
}

export interface LineVerdict extends PhishVerdict {
  /** From 1, with blank lines and comments counted. */
  readonly line: number;
}

export interface CaptureResult extends Timeline {
  readonly packets: number;
  readonly conversations: number;
  readonly notices: readonly string[];
}
