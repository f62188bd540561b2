import { isIpv4, Network } from "../../core/address.ts";
import { kindOf } from "../../detectors/list.ts";
import type { Incident, IncidentSource } from "../../incidents/incident.ts";
import type { BlockDecision, SparedSource } from "../report.ts";
import { type Protection, protectionFinder } from "./protections.ts";

/** A source with this much of a service's ordinary traffic is taken to be the front door for its users. */
const PROXY_SHARE = 0.8;
/** One IPv6 subscriber holds at least a /64 and can use a new address for each attempt. */
const IPV6_BLOCK_BITS = 64;
/** 64:ff9b::/47. Behind a translator, all of IPv4 lies within one /64 of it. */
const NAT64 = new Network(Int32Array.of(0x64_ff9b, 0, 0, 0), 47);

export interface BlockPolicy {
  readonly protections: readonly Protection[];
  /** Also block addresses that may be forged. */
  readonly blockUnproven?: boolean;
  /** What became of an earlier block on this range. */
  readonly standing?: (range: string, incidentId: string) => "blocked" | "lifted" | undefined;
}

export function rangeToBlock(source: Network): string {
  if (isIpv4(source.words) || NAT64.contains(source.words)) return `${source}`;
  return `${new Network(source.words, Math.min(source.prefixBits, IPV6_BLOCK_BITS))}`;
}

/** For a source that no protection covers. */
function reasonToSpare(
  source: IncidentSource,
  network: Network,
  incident: Incident,
  policy: BlockPolicy,
): string | undefined {
  if (network.prefixBits < 128 && NAT64.contains(network.words)) return "stands for every IPv4 client of a NAT64";
  const standing = policy.standing?.(rangeToBlock(network), incident.id);
  if (standing === "lifted") return "its block was removed by an operator";
  // A blocked source can complete no more handshakes; it proved its address when it was blocked.
  if (standing === "blocked") return undefined;
  if (source.doubt !== undefined && (source.provedHandshake || policy.blockUnproven)) return source.doubt;
  if ((source.ordinaryShare ?? 0) >= PROXY_SHARE) return "carries nearly all ordinary traffic, like a proxy";
  if (source.provedHandshake || policy.blockUnproven) return undefined;
  return "no proven handshake, so possibly forged";
}

/** Decides which of an incident's sources to block. It changes nothing. */
export function decideBlocks(incident: Incident, policy: BlockPolicy): BlockDecision {
  const protectionOf = protectionFinder(policy.protections);
  if (kindOf(incident.kind)?.affectsSource) return { block: [], spared: [] };
  const block = new Set<string>();
  const spared: SparedSource[] = [];
  for (const source of incident.sources.filter(({ takesPart }) => takesPart)) {
    const network = Network.parse(source.address);
    const reason = protectionOf(network)?.reason ?? reasonToSpare(source, network, incident, policy);
    if (reason) spared.push({ address: source.address, reason });
    else block.add(rangeToBlock(network));
  }
  return { block: [...block], spared };
}
