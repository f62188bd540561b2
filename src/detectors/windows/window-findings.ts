import type { BlockEvidence, Finding, FoundSource } from "../../incidents/finding.ts";
import { Protocol } from "../../input/packets/packet.ts";
import { serviceOf } from "../../traffic/services.ts";
import { Count } from "../../traffic/windows/activity.ts";
import type { TopKeys } from "../../traffic/windows/sketches.ts";
import type { WindowFeatures } from "../../traffic/windows/window-features.ts";
import { VIEWS, View } from "../../traffic/windows/window-key.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { Verdict } from "./window-scorer.ts";

export interface JudgedWindow extends Verdict {
  readonly window: WindowSummary;
  readonly features: WindowFeatures;
  /** For one source's window that takes part in an attack: whether that meets the bar for a block. */
  blockEvidence?: BlockEvidence;
}

/** While its target is under attack, a source takes part if its own traffic is more likely an attack than not. */
export const TAKING_PART = 0.5;
/** A pair holds only the attacker's traffic, so it is the most exact account. */
const ACCOUNTS = [View.pair, View.source, View.target, View.prefix];
/** Later fragments have no ports, and can be most of a reflection's packets. */
const NO_PORT = 0;

function mainPort(ports: TopKeys, window: WindowSummary): number | undefined {
  if (window.protocol !== Protocol.tcp && window.protocol !== Protocol.udp) return undefined;
  const portless = window.totals[Count.fragments] > 0 ? ports.weightOf((port) => port === NO_PORT) : 0;
  const half = (window.totals[Count.packets] - portless) / 2;
  return ports.keys.find((port, place) => ports.weights[place] > half && (portless === 0 || port !== NO_PORT));
}

function ownSource({ window, blockEvidence: found }: JudgedWindow): FoundSource {
  const { totals } = window;
  const packets = totals[Count.packets];
  // Most of its packets and of its openings must be real, or a few forged ones beside a download would frame a client.
  const provedHandshake =
    totals[Count.provedPackets] >= packets / 2 && totals[Count.established] >= totals[Count.opened] / 2;
  return {
    address: window.source().toString(),
    weight: packets,
    provedHandshake,
    takesPart: found !== undefined,
    ...found,
  };
}

/** `pairs` are the windows of the target's sources that were busy enough to be judged on their own. */
function targetSources(window: WindowSummary, pairs: readonly JudgedWindow[]): FoundSource[] {
  const judged = pairs.map(ownSource);
  const culprits = judged.filter(({ takesPart }) => takesPart);
  if (culprits.length > 0) return culprits.sort((a, b) => b.weight - a.weight);
  // A source that was judged on its own and cleared is a bystander, however busy.
  const cleared = pairs.map((pair) => pair.window.source());
  const peers = [...window.topPeers.weights]
    .map((packets, place) => ({ packets, network: window.topPeer(place) }))
    .sort((a, b) => b.packets - a.packets);
  const isSuspect = ({ packets, network }: (typeof peers)[number]): boolean =>
    packets > 0 && !cleared.some((bystander) => bystander.overlaps(network));
  const { packets, network } = peers.find(isSuspect) ?? peers[0];
  return [{ address: network.toString(), weight: packets, provedHandshake: false, takesPart: false }];
}

export function findingOf(
  judged: JudgedWindow,
  pairs: readonly JudgedWindow[],
  verdict: Pick<Finding, "model" | "explain">,
): Finding {
  const { window, kind, score, features } = judged;
  const { totals, protocol } = window;
  const aggregate = window.isAggregate;
  const sourcePort = mainPort(window.topSourcePorts, window);
  const targetPort = mainPort(window.topTargetPorts, window);
  const sources = aggregate ? targetSources(window, pairs) : [ownSource(judged)];
  const culpritPackets = sources.reduce((sum, source) => sum + (source.takesPart ? source.weight : 0), 0);
  return {
    kind,
    score,
    protocol,
    sourcePort,
    targetPort,
    ...verdict,
    ordinaryShares: (aggregate ? pairs : [judged])
      .filter((pair) => pair.window.usualShare > 0)
      .map((pair) => [`${pair.window.source()}`, pair.window.usualShare]),
    target: window.target(),
    service: serviceOf(kind, protocol, sourcePort, targetPort),
    series: window.length * VIEWS.length + ACCOUNTS.indexOf(window.view),
    start: window.firstTime,
    end: window.lastTime,
    conversations: window.conversations,
    opened: Number.isNaN(totals[Count.opened]) ? undefined : totals[Count.opened],
    stalled: totals[Count.established] === 0 && totals[Count.replyPayloadBytes] === 0,
    packets: totals[Count.packets],
    bytes: totals[Count.bytes],
    sources,
    // Where known sources sent most of it, the target's other peers are its ordinary clients.
    sourceCount: culpritPackets >= totals[Count.packets] / 2 ? sources.length : features.peers,
  };
}
