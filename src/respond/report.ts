import type { Counters } from "../core/counters.ts";
import type { Incident } from "../incidents/incident.ts";
import type { Service } from "./blocking/service.ts";

/**
 * Bounds whatever is kept for each open incident. It is more than a tracker keeps open,
 * since a collector may never hear the end of some.
 */
export const MOST_OPEN_INCIDENTS = 2000;

/** A source that took part in an attack but is left alone. */
export interface SparedSource {
  readonly address: string;
  /** Completes "not blocked: …", such as "on the allow list". */
  readonly reason: string;
}

/** What the block policy makes of an incident. */
export interface BlockDecision {
  /** Addresses and IPv6 /64 ranges that are blocked, or would be if blocking were on. */
  readonly block: readonly string[];
  readonly spared: readonly SparedSource[];
}

/** A block that an incident has led to. */
export interface PlacedBlock {
  readonly address: string;
  /** Absent for the whole host. */
  readonly service?: Service;
  readonly offences: number;
  /** How long it outlasts the source's latest evidence. */
  readonly seconds: number;
}

/** One narrow match for an attack whose sources may be forged, in two languages. */
export interface SuggestedFilter {
  /** A rule for an input or forward chain. */
  readonly nftables: string;
  /** Selects the same traffic in tcpdump. */
  readonly bpf: string;
  /** If the flood has fragments: a rule that drops those after the first, for a chain ahead of reassembly. */
  readonly nftablesFragments?: string;
}

export const MARKS = ["false-alarm", "attack"] as const;
/** An operator's verdict on an incident. */
export type Mark = (typeof MARKS)[number];

/** What the user's GeoIP files say of an address. */
export interface NetworkOwner {
  readonly asn?: number;
  readonly name?: string;
  /** Two letters, by ISO 3166. */
  readonly country?: string;
}

/** An incident together with what was done about it. Every output is a view of this. */
export interface IncidentReport extends BlockDecision {
  /** With some of its sources. `block`, `spared` and `placed` speak of those alone. */
  readonly incident: Incident;
  /** The firewall has taken the addresses in `block`. */
  readonly enforced: boolean;
  readonly placed?: readonly PlacedBlock[];
  /** How many ranges the incident's records have put in `block` so far. */
  readonly blockCount?: number;
  /** The sources that no earlier record has named, or whose outcome has changed. */
  readonly news?: readonly string[];
  readonly filter?: SuggestedFilter;
  /** What routers were asked to do about it, or why they were not, in words. */
  readonly upstream?: readonly string[];
  /** By the address of a source or of the target. */
  readonly owners?: Readonly<Record<string, NetworkOwner | undefined>>;
  /** The sensors whose traffic showed it. In a store, that may be an interface or a file too. */
  readonly seenBy?: readonly string[];
  /** In a store: the files and folders that it was found in, unless they were many. */
  readonly files?: readonly string[];
  /** Present only in what a search of the store gives. */
  readonly mark?: Mark;
}

/** Enough of a report to know its incident again. */
export interface ReportedIncident extends Pick<Incident, "id" | "kind" | "target" | "state" | "start" | "end"> {
  /** The busiest. */
  readonly source: string;
}

/** Somewhere reports go. `write` neither throws nor waits on the network. */
export interface ReportSink {
  write(report: IncidentReport): void;
  close(): void | Promise<void>;
  readonly counters: Counters;
}
