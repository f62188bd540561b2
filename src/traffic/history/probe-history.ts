import { hashAddress } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf } from "./history-table.ts";

export enum Probe {
  /** Conversations that found no service, or left without a word. */
  probes,
  refused,
  newPorts,
  newHosts,
  /** Those in which data came back. */
  served,
}

enum Known {
  ports,
  hosts,
  count,
}

/** New sources that each target may bring a second. Far more than scan it, and far fewer than a forger can invent. */
const ADMISSION = { perSecond: 50, targets: 1 << 12 };

export function isProbe({ opens, protocol, replyBytes, sentBytes, answered }: EndedConversation): boolean {
  if (protocol === Protocol.tcp) return opens && !(sentBytes > 0 && replyBytes > 0);
  return opens && (protocol !== Protocol.udp || !answered);
}

/** What each source has tried in vain. These addresses may be forged, so they have a table of their own. */
export class ProbeHistory extends HistoryTable {
  /** The record of the conversation last added, or -1. */
  slot = -1;
  private readonly key = new HistoryKey();
  private readonly admittedIn = new Float64Array(ADMISSION.targets);
  private readonly admitted = new Int32Array(ADMISSION.targets);

  constructor(capacity: number) {
    super({ tallies: namesOf(Probe), marks: [], novelties: Known.count }, capacity);
  }

  addConversation(conversation: EndedConversation): void {
    const { addresses, protocol, destinationPort, end } = conversation;
    const key = this.key.set(addresses, 0, 0).of(Scope.source);
    const probes = isProbe(conversation);
    const target = hashAddress(addresses, DESTINATION, 0);
    const found = this.find(key, end);
    const slot = found < 0 && probes && this.admits(target, end) ? this.open(key, end) : found;
    this.slot = slot;
    if (slot < 0 || !conversation.opens) return;
    this.add(slot, probes ? Probe.probes : Probe.served);
    if (!probes) return;
    if (conversation.refused) this.add(slot, Probe.refused);
    this.add(slot, Probe.newPorts, this.novelty.add(slot, Known.ports, (protocol << 16) | destinationPort));
    this.add(slot, Probe.newHosts, this.novelty.add(slot, Known.hosts, target));
  }

  private admits(target: number, time: number): boolean {
    const cell = target & (ADMISSION.targets - 1);
    const second = Math.floor(time / SECOND);
    if (second > this.admittedIn[cell] || second < this.admittedIn[cell] - 60) {
      this.admittedIn[cell] = second;
      this.admitted[cell] = 0;
    }
    return this.admitted[cell]++ < ADMISSION.perSecond;
  }
}
