import { isIpv4, Network } from "../../core/address.ts";
import { kindOf } from "../../detectors/list.ts";
import type { Incident, IncidentSource } from "../../incidents/incident.ts";
import { ANOMALY_CLASS } from "../../model/model.ts";
import type { BlockDecision, PlacedBlock } from "../report.ts";
import { doubtAboutCdn } from "./content-networks.ts";
import { type Protection, protectionFinder } from "./protections.ts";
import { type BlockRules, blocksKind } from "./rules.ts";

/** A source with this much of a service's ordinary traffic is taken to be the front door for its users. */
const PROXY_SHARE = 0.8;
/** One IPv6 subscriber holds at least a /64 and can use a new address for each attempt. */
const IPV6_BLOCK_BITS = 64;
/** 64:ff9b::/47. Behind a translator, all of IPv4 lies within one /64 of it. */
const NAT64 = new Network(Int32Array.of(0x64_ff9b, 0, 0, 0), 47);

export interface BlockPolicy extends Pick<BlockRules, "kind"> {
  readonly protections: readonly Protection[];
  /** Also block addresses that may be forged. */
  readonly blockUnproven?: boolean;
  /** What became of an earlier block that keeps this range from what the source attacks. */
  readonly standing?: (range: string, incidentId: string, source: IncidentSource) => "blocked" | "lifted" | undefined;
}

/** What the policy makes of one source that takes part. */
export interface Verdict {
  readonly source: IncidentSource;
  /** What a block on it covers. */
  readonly range: string;
  /** Why it is not blocked. */
  readonly spared?: string;
  /** It keeps the blocks that it has, but this incident gives no grounds for another. */
  readonly onlyExtends?: boolean;
}

/** What came of a verdict. */
export interface Outcome extends Verdict {
  readonly placed?: readonly PlacedBlock[];
  /** Its latest evidence is older than a block lasts. */
  readonly lapsed?: boolean;
}

export function rangeToBlock(source: Network): string {
  if (isIpv4(source.words) || NAT64.contains(source.words)) return `${source}`;
  return `${new Network(source.words, Math.min(source.prefixBits, IPV6_BLOCK_BITS))}`;
}

/** Why the evidence against a source is not enough for a new block. */
function doubtAbout(source: IncidentSource, policy: BlockPolicy): string | undefined {
  if (source.doubt !== undefined && (source.provedHandshake || policy.blockUnproven)) return source.doubt;
  if ((source.ordinaryShare ?? 0) >= PROXY_SHARE) return "carries nearly all ordinary traffic, like a proxy";
  if (source.provedHandshake || policy.blockUnproven) return undefined;
  return "no proven handshake, so possibly forged";
}

/** One verdict for each of `sources` that takes part, unless the kind's sources are its victims. */
export function judgeSources(incident: Incident, sources: readonly IncidentSource[], policy: BlockPolicy): Verdict[] {
  if (kindOf(incident.kind)?.affectsSource) return [];
  const protectionOf = protectionFinder(policy.protections);
  const judge = (source: IncidentSource, network: Network, range: string): Omit<Verdict, "source" | "range"> => {
    if (kindOf(incident.kind)?.concernsBothEnds) return { spared: source.doubt ?? "this kind blocks nobody" };
    const protection = protectionOf(network);
    if (protection) return { spared: protection.reason };
    if (network.prefixBits < 128 && NAT64.contains(network.words)) {
      return { spared: "stands for every IPv4 client of a NAT64" };
    }
    // Nor does it extend a block: a blocked client's retries are unusual, and would keep it out for good.
    if (incident.kind === ANOMALY_CLASS) return { spared: "only unusual, which innocent clients can be too" };
    const standing = policy.standing?.(range, incident.id, source);
    if (standing === "lifted") return { spared: "its block was removed by an operator" };
    const doubt = doubtAboutCdn(incident, network) ?? doubtAbout(source, policy);
    if (!blocksKind(policy, incident.kind)) return { spared: doubt ?? `blocking is off for ${incident.kind}` };
    // A blocked source can complete no more handshakes; it proved its address when it was blocked.
    return doubt !== undefined && standing === "blocked" ? { onlyExtends: true } : { spared: doubt };
  };
  return sources
    .filter(({ takesPart }) => takesPart)
    .map((source) => {
      const network = Network.parse(source.address);
      const range = rangeToBlock(network);
      return { source, range, ...judge(source, network, range) };
    });
}

export function decisionOf(verdicts: readonly Verdict[]): BlockDecision {
  return {
    block: [...new Set(verdicts.flatMap(({ range, spared }) => (spared === undefined ? range : [])))],
    spared: verdicts.flatMap(({ source: { address }, spared }) =>
      spared === undefined ? [] : { address, reason: spared },
    ),
  };
}

/** Decides which of an incident's sources to block. It changes nothing. */
export function decideBlocks(incident: Incident, policy: BlockPolicy): BlockDecision {
  return decisionOf(judgeSources(incident, incident.sources, policy));
}
