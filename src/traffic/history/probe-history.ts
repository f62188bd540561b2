import { ADDRESS_WORDS, hashAddress } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { DESTINATION, Protocol } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../conversations/ended-conversation.ts";
import type { FlowKey } from "../flow-index.ts";
import { FIRST_UNPRIVILEGED_PORT, LOGIN_SERVICES } from "../services.ts";
import { Admission } from "./admission.ts";
import { HistoryKey, Scope } from "./history-key.ts";
import { HistoryTable, namesOf, Span } from "./history-table.ts";

export enum Probe {
  /** Conversations that carried nothing, and pings. */
  probes,
  /** Of those: to a port or a host that was new to the record. */
  newTargets,
  refused,
  /** Accepted, and then left with the handshake unfinished; or finished, and left without a word. */
  halfOpen,
  silent,
  /** From the same source port as the probe before. */
  samePort,
  toLowPorts,
  /** To the ports that clients, and traceroute, choose for themselves. */
  toHighPorts,
  datagrams,
  /** Conversations in which data went both ways. */
  served,
}

export enum ProbeMark {
  /** In a source's own record: the one host and the one port that it has tried, or `SEVERAL`. */
  onlyHost,
  onlyPort,
  sourcePort,
  /** When the first and the latest new target were tried. */
  firstNew,
  lastNew,
  /** How many probes completed a handshake, and how many of those were repeats, as a health check's are. */
  proofs,
  repeatedProofs,
  /** The probes that have not been reported yet, and when they began. */
  start,
  probes,
  packets,
  bytes,
  /** For the detector: whether the record has been reported as a scan. */
  reported,
}

const SEVERAL = -1;
const FIRST_HIGH_PORT = 32_768;
/** A browser's spare connection waits for a request; a scanner's is dropped at once. */
const LONGEST_SCANNING_CONNECTION = 3 * SECOND;
const FEW_TARGETS = 16;
const PAUSE = { least: 30 * SECOND, most: 7200 * SECOND, gaps: 10 };

export function isProbe(conversation: EndedConversation): boolean {
  const { opens, protocol, destinationPort, sentBytes, replyBytes, answered } = conversation;
  if (!opens) return false;
  // A login service greets whoever connects, a scanner too.
  if (protocol === Protocol.tcp) return !(sentBytes > 0 || (replyBytes > 0 && !LOGIN_SERVICES.has(destinationPort)));
  return protocol !== Protocol.udp || !answered;
}

/**
 * What each source has tried in vain: over the ports of one host, and over the hosts of one subnet at one port. These
 * addresses may be forged, so they have a table of their own.
 */
export class ProbeHistory extends HistoryTable {
  /** The records for which the conversation last added was a probe of something new, or -1. */
  hostSlot = -1;
  subnetSlot = -1;
  private readonly key = new HistoryKey();
  private readonly subnet = new Int32Array(2 * ADDRESS_WORDS);
  private readonly admission = new Admission();

  constructor(capacity: number) {
    super({ tallies: namesOf(Probe), marks: namesOf(ProbeMark), novelties: 1 }, capacity);
  }

  addConversation(conversation: EndedConversation): void {
    this.hostSlot = this.subnetSlot = -1;
    if (isProbe(conversation)) this.addProbe(conversation);
    else if (conversation.opens && conversation.replyBytes > 0 && this.size > 0) this.addServed(conversation);
  }

  /** After this long with nothing new, a scan is over. */
  pauseOf(slot: number): number {
    const lasted = this.mark(slot, ProbeMark.lastNew) - this.mark(slot, ProbeMark.firstNew);
    const gap = lasted / Math.max(1, this.tally(slot, Probe.newTargets, Span.day));
    return Math.min(PAUSE.most, Math.max(PAUSE.least, PAUSE.gaps * gap));
  }

  private addProbe(conversation: EndedConversation): void {
    const { addresses, protocol, destinationPort, end } = conversation;
    const key = this.key.set(addresses, 0, 0).of(Scope.source);
    const host = hashAddress(addresses, DESTINATION, 0) >>> 0;
    const known = this.find(key, end);
    if (known < 0 && !this.admission.admits(host, end)) return;
    const source = known < 0 ? this.open(key, end) : known;
    const port = (protocol << 16) | destinationPort;
    this.add(source, Probe.probes);
    const [manyHosts, manyPorts] = [
      this.varies(source, ProbeMark.onlyHost, host),
      this.varies(source, ProbeMark.onlyPort, port),
    ];
    // A sweep of one port must not take a record for each host, nor a scan of one host a record for each port.
    if (manyPorts || !manyHosts) {
      const slot = this.openRun(this.key.of(Scope.client), conversation);
      if (this.note(slot, conversation, this.novelty.add(slot, 0, port))) this.hostSlot = slot;
    }
    if (manyHosts || !manyPorts) {
      const slot = this.openRun(this.subnetKey(conversation), conversation);
      if (this.note(slot, conversation, this.novelty.addByte(slot, 0, addresses[DESTINATION + 3] & 255)))
        this.subnetSlot = slot;
    }
  }

  private addServed(conversation: EndedConversation): void {
    const { addresses, end } = conversation;
    if (this.find(this.key.set(addresses, 0, 0).of(Scope.source), end) < 0) return;
    for (const slot of [this.find(this.key.of(Scope.client), end), this.find(this.subnetKey(conversation), end)]) {
      if (slot >= 0) this.add(slot, Probe.served);
    }
  }

  private varies(source: number, mark: ProbeMark, value: number): boolean {
    const only = this.mark(source, mark);
    this.setMark(source, mark, only === 0 || only === value + 1 ? value + 1 : SEVERAL);
    return this.mark(source, mark) === SEVERAL;
  }

  private subnetKey({ addresses, protocol, destinationPort }: EndedConversation): FlowKey {
    const { subnet } = this;
    for (let word = 0; word < subnet.length; word++) subnet[word] = addresses[word];
    subnet[DESTINATION + 3] &= -256;
    return this.key.set(subnet, protocol, destinationPort).of(Scope.client);
  }

  /** A scan that has been reported, and is over, is not held against what its source does next. */
  private openRun(key: FlowKey, { start, end }: EndedConversation): number {
    const slot = this.open(key, end);
    if (this.mark(slot, ProbeMark.reported) && start - this.mark(slot, ProbeMark.lastNew) > this.pauseOf(slot))
      this.clear(slot, end);
    return slot;
  }

  private note(slot: number, conversation: EndedConversation, novelty: number): boolean {
    const { protocol, sourcePort, destinationPort, answered, established, start, end } = conversation;
    this.noteSource(slot, conversation.addresses);
    this.add(slot, Probe.probes);
    this.add(slot, Probe.newTargets, novelty);
    if (conversation.refused) this.add(slot, Probe.refused);
    if (answered) this.add(slot, established || protocol !== Protocol.tcp ? Probe.silent : Probe.halfOpen);
    if (sourcePort === this.mark(slot, ProbeMark.sourcePort) && sourcePort > 0) this.add(slot, Probe.samePort);
    if (destinationPort < FIRST_UNPRIVILEGED_PORT) this.add(slot, Probe.toLowPorts);
    if (destinationPort >= FIRST_HIGH_PORT) this.add(slot, Probe.toHighPorts);
    if (protocol === Protocol.udp) this.add(slot, Probe.datagrams);
    this.setMark(slot, ProbeMark.sourcePort, sourcePort);
    if (conversation.proved && end - start < LONGEST_SCANNING_CONNECTION) {
      this.addToMark(slot, ProbeMark.proofs);
      if (novelty === 0 && this.tally(slot, Probe.newTargets, Span.day) < FEW_TARGETS)
        this.addToMark(slot, ProbeMark.repeatedProofs);
    }
    if (novelty > 0) {
      this.setMark(slot, ProbeMark.firstNew, Math.min(start, this.mark(slot, ProbeMark.firstNew) || start));
      this.setMark(slot, ProbeMark.lastNew, Math.max(start, this.mark(slot, ProbeMark.lastNew)));
    }
    if (this.mark(slot, ProbeMark.probes) === 0 || start < this.mark(slot, ProbeMark.start))
      this.setMark(slot, ProbeMark.start, start);
    this.addToMark(slot, ProbeMark.probes);
    this.addToMark(slot, ProbeMark.packets, conversation.sentPackets);
    this.addToMark(slot, ProbeMark.bytes, conversation.sentIpBytes || 0);
    return novelty > 0;
  }
}
