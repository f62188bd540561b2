import { SECOND } from "../../core/time.ts";
import { Fragment, type Packet, Protocol, TcpFlag } from "../../input/packets/packet.ts";
import type { FlowProfile } from "./profiles.ts";
import { addValue, FLOW_FIELDS, Flow, packetCount, Side, Stat, State } from "./record.ts";
import { SeenSegments } from "./seen-segments.ts";

/** A longer gap starts a new subflow, and breaks a bulk run. */
const PAUSE = SECOND;
const BULK_PACKETS = 4;
const { fin, syn, rst, psh, ack, urg, ece, cwr } = TcpFlag;

/** Adds packets to flow records. One accumulator serves every profile. */
export class Accumulator {
  private readonly seen: SeenSegments | undefined;

  constructor(
    private readonly fields: Float64Array,
    private readonly profile: FlowProfile,
  ) {
    this.seen = profile.retransmissions === "repeated-segment" ? new SeenSegments(fields) : undefined;
  }

  /** Clears the record for a flow that `packet` opens. The packet is still to be added. */
  open(at: number, packet: Packet): void {
    const { fields } = this;
    fields.fill(0, at, at + FLOW_FIELDS);
    fields[at + Flow.start] = fields[at + Flow.last] = fields[at + Flow.burstStart] = packet.time;
    fields[at + Flow.firstPayload] = packet.payloadLength;
    fields[at + Flow.firstFlags] = packet.tcpFlags;
    fields[at + Flow.icmpType] = packet.icmpType;
    fields[at + Flow.icmpCode] = packet.icmpCode;
  }

  add(at: number, packet: Packet, backward: boolean, first: boolean): void {
    const { fields, profile } = this;
    const side = at + (backward ? Flow.backward : Flow.forward);
    if (!first) this.addFlowGap(at, packet);
    if (packet.protocol === Protocol.tcp && packet.fragment !== Fragment.later) this.addTcp(at, side, packet, backward);
    const header = packet.transportHeaderLength;
    if (fields[side + Side.lengths + Stat.count] === 0) {
      fields[side + Side.last] = packet.time;
      fields[side + Side.smallestHeader] = first || !profile.secondSideStartsAtZero ? header : 0;
    } else {
      this.addSideGap(side, packet);
      if (header < fields[side + Side.smallestHeader] && packet.fragment !== Fragment.later) {
        fields[side + Side.smallestHeader] = header;
      }
    }
    addValue(fields, side + Side.lengths, packet.payloadLength);
    fields[side + Side.headerBytes] += header;
    fields[side + Side.ipBytes] += packet.ipLength;
    if (packet.payloadLength === 0) return;
    fields[side + Side.dataPackets]++;
    if (profile.bulk !== "none") this.addToBulk(at, packet, backward || profile.bulk === "all-backward");
  }

  /** Completes the record of a flow that gets no more packets. */
  finish(at: number): void {
    this.seen?.settle();
    if (this.profile.countsLastBurst) addBurst(this.fields, at, this.fields[at + Flow.last]);
  }

  /** A late packet stretches the flow backwards or adds no time, so the gaps always sum to the duration. */
  private addFlowGap(at: number, packet: Packet): void {
    const { fields, profile } = this;
    const { time } = packet;
    const last = fields[at + Flow.last];
    let gap = time - last;
    if (gap >= 0 || profile.negativeGaps) {
      fields[at + Flow.last] = time;
    } else {
      gap = Math.max(0, fields[at + Flow.start] - time);
      fields[at + Flow.start] -= gap;
      if (fields[at + Flow.idle + Stat.count] === 0) fields[at + Flow.burstStart] -= gap;
    }
    addValue(fields, at + Flow.gaps, gap);
    if (gap > PAUSE) this.addPause(at, packet, last, gap);
  }

  private addPause(at: number, { time, tcpFlags }: Packet, last: number, gap: number): void {
    const { fields, profile } = this;
    fields[at + Flow.pauses]++;
    if (time - last <= profile.activityTimeout || (profile.closingPacketSkipsIdle && tcpFlags & fin)) return;
    addBurst(fields, at, last);
    addValue(fields, at + Flow.idle, gap);
    fields[at + Flow.burstStart] = time;
  }

  private addSideGap(side: number, { time }: Packet): void {
    const { fields } = this;
    let gap = time - fields[side + Side.last];
    if (gap >= 0 || this.profile.negativeGaps) fields[side + Side.last] = time;
    else gap = Math.max(0, -gap - fields[side + Side.gaps + Stat.sum]);
    addValue(fields, side + Side.gaps, gap);
  }

  private addTcp(at: number, side: number, packet: Packet, backward: boolean): void {
    const { fields } = this;
    const flags = packet.tcpFlags;
    const firstOfSide = fields[side + Side.lengths + Stat.count] === 0;
    const rule = backward ? this.profile.backwardWindow : "first";
    const initial = firstOfSide && (backward || !this.profile.secondSideStartsAtZero || packetCount(fields, at) === 1);
    if (initial || rule === "last" || (rule === "first-non-zero" && fields[side + Side.window] === 0)) {
      fields[side + Side.window] = packet.tcpWindow;
    }
    fields[at + Flow.ack] += (flags & ack) / ack;
    fields[side + Side.psh] += (flags & psh) / psh;
    if (flags & ~(ack | psh)) this.addRareFlags(at, side, packet, backward);
    else if (!backward && fields[at + Flow.state] & State.awaitingProof) this.checkProof(at, packet);
    const counter = side + Side.retransmissions;
    if (this.seen) this.seen.add(2 * fields[at + Flow.connection] + (backward ? 1 : 0), packet, counter);
    else if (this.isOldSequence(side, packet, firstOfSide)) fields[counter]++;
  }

  private addRareFlags(at: number, side: number, packet: Packet, backward: boolean): void {
    const { fields } = this;
    const flags = packet.tcpFlags;
    fields[side + Side.fin] += (flags & fin) / fin;
    fields[side + Side.rst] += (flags & rst) / rst;
    fields[side + Side.urg] += (flags & urg) / urg;
    fields[at + Flow.syn] += (flags & syn) / syn;
    fields[at + Flow.ece] += (flags & ece) / ece;
    fields[at + Flow.cwr] += (flags & cwr) / cwr;
    if (backward && flags & syn && flags & ack && (fields[at + Flow.firstFlags] & (syn | ack)) === syn) {
      fields[at + Flow.state] |= State.awaitingProof;
      fields[at + Flow.proof] = (packet.tcpSequence + 1) | 0;
    }
  }

  /** The initiator gets one try, so that a forger cannot guess its way to the number. */
  private checkProof(at: number, packet: Packet): void {
    const { fields } = this;
    const proved = packet.tcpFlags & ack && packet.tcpAcknowledgement === fields[at + Flow.proof];
    fields[at + Flow.state] = (fields[at + Flow.state] & ~State.awaitingProof) | (proved ? State.proved : 0);
  }

  private isOldSequence(side: number, packet: Packet, firstOfSide: boolean): boolean {
    const { fields } = this;
    const length = packet.payloadLength + (packet.tcpFlags & (syn | fin) ? 1 : 0);
    const end = (packet.tcpSequence + length) | 0;
    if (!firstOfSide && ((end - fields[side + Side.sequenceEnd]) | 0) <= 0) return length > 0;
    // An empty segment carries the next number to be used, which nothing has taken yet.
    if (firstOfSide || length > 0) fields[side + Side.sequenceEnd] = end;
    return false;
  }

  private addToBulk(at: number, { time, payloadLength }: Packet, backward: boolean): void {
    const { fields } = this;
    const side = at + (backward ? Flow.backward : Flow.forward);
    const other = at + (backward ? Flow.forward : Flow.backward);
    const last = fields[side + Side.runLast];
    const interrupted = fields[other + Side.runLast] > fields[side + Side.runStart];
    const now = this.profile.negativeGaps ? time : Math.max(time, last);
    fields[side + Side.runLast] = now;
    if (fields[side + Side.runPackets] === 0 || interrupted || now - last > PAUSE) {
      fields[side + Side.runStart] = now;
      fields[side + Side.runPackets] = fields[side + Side.runBytes] = 0;
    }
    const packets = ++fields[side + Side.runPackets];
    fields[side + Side.runBytes] += payloadLength;
    if (packets < BULK_PACKETS) return;
    const begins = packets === BULK_PACKETS;
    if (begins) fields[side + Side.bulks]++;
    fields[side + Side.bulkPackets] += begins ? packets : 1;
    fields[side + Side.bulkBytes] += begins ? fields[side + Side.runBytes] : payloadLength;
    fields[side + Side.bulkTime] += now - (begins ? fields[side + Side.runStart] : last);
  }
}

/** Records the burst that ended at `end` as active time, if it took any. */
function addBurst(fields: Float64Array, at: number, end: number): void {
  const length = end - fields[at + Flow.burstStart];
  if (length > 0) addValue(fields, at + Flow.active, length);
}
