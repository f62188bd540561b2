import { ADDRESS_WORDS, hashAddress, Network } from "../../core/address.ts";
import { BoundedMap } from "../../core/bounded-map.ts";
import { SECRET_SEED } from "../../core/random.ts";
import type { Finding } from "../../incidents/finding.ts";
import { Count, RESPONDER } from "../../traffic/windows/activity.ts";
import { View } from "../../traffic/windows/window-key.ts";
import { WINDOW_LENGTHS } from "../../traffic/windows/window-lengths.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";

const MAX_SERVICES = 10_000;
const WINDOWS_COUNTED = 16;
/** An attack may show only at the end of a minute, and the shorter windows within that minute do not count. */
const WINDOWS_KEPT = WINDOWS_COUNTED + WINDOW_LENGTHS[2].seconds / WINDOW_LENGTHS[1].seconds;
/**
 * One visit to an idle service makes its visitor the main client too, so shares count only after this much evidence
 * in all: three windows of a busy service, or ten minutes of one that has six connections in each.
 */
const EVIDENCE = { needed: 10, mostFromWindow: 4 };

interface PastWindow {
  readonly end: number;
  readonly evidence: number;
  readonly packets: number;
  readonly topSource: Int32Array;
  readonly topPackets: number;
}

function serviceKey(target: Int32Array, at: number, protocol: number, port: number): number {
  return hashAddress(target, at, SECRET_SEED + port * 256 + protocol) >>> 2;
}

/** Remembers who sent most of each service's recent ordinary traffic, which is how a proxy in front of it shows. */
export class OrdinaryTraffic {
  private readonly services = new BoundedMap<number, PastWindow[]>(MAX_SERVICES);

  get evicted(): number {
    return this.services.evicted;
  }

  /** Call with windows in which nothing was found. */
  remember(window: WindowSummary): void {
    if (window.view !== View.target || window.length === 0 || window.evidence < 1) return;
    // A blocked source keeps knocking, and that must not make it the service's main client.
    if (window.totals[Count.replyPayloadBytes] === 0) return;
    const { topPeers, topTargetPorts } = window;
    const port = topTargetPorts.heaviest();
    const key = serviceKey(window.key, RESPONDER, window.protocol, topTargetPorts.keys[port]);
    const past = this.services.use(key, () => []);

    const peer = topPeers.heaviest();
    const packets = Math.min(window.totals[Count.packets], topTargetPorts.bounds[port]);
    const topSource = window.topPeerAddresses.slice(peer * ADDRESS_WORDS, (peer + 1) * ADDRESS_WORDS);
    const topPackets = Math.min(packets, topPeers.weights[peer]);
    const evidence = Math.min(window.evidence, EVIDENCE.mostFromWindow);
    past.push({ end: window.lastTime, evidence, packets, topSource, topPackets });
    if (past.length > WINDOWS_KEPT) past.shift();
  }

  /** By source, in each form in which an incident may name it. Empty if too little was seen. */
  sharesBefore({ target, protocol, targetPort = 0, start }: Finding): Map<string, number> {
    const remembered = this.services.get(serviceKey(target.words, 0, protocol, targetPort)) ?? [];
    const past = remembered.filter(({ end }) => end <= start).slice(-WINDOWS_COUNTED);
    if (past.reduce((sum, { evidence }) => sum + evidence, 0) < EVIDENCE.needed) return new Map();
    const total = past.reduce((sum, { packets }) => sum + packets, 0);
    const shares = new Map<string, number>();
    for (const { topSource, topPackets } of past) {
      for (const name of [128, 64].map((bits) => new Network(topSource, bits).toString())) {
        shares.set(name, (shares.get(name) ?? 0) + topPackets / total);
      }
    }
    return shares;
  }
}
