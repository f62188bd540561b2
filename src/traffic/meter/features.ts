import { SECOND } from "../../core/time.ts";
import { Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { isIcmp } from "./icmp-ports.ts";
import type { FlowProfile } from "./profiles.ts";
import { addValue, Flow, packetCount, Side, Stat } from "./record.ts";

/** Offsets into a row of feature values. The first two tables are groups that the third places. */
export enum Summary {
  total = 0,
  mean = 1,
  std = 2,
  max = 3,
  min = 4,
  variance = 5,
}
export enum SideFeature {
  lengths = 0,
  gaps = 6,
  packets = 12,
  psh = 13,
  urg = 14,
  rst = 15,
  headerBytes = 16,
  packetRate = 17,
  bulkBytes = 18,
  bulkPackets = 19,
  bulkRate = 20,
  subflowPackets = 21,
  subflowBytes = 22,
  window = 23,
  dataPackets = 24,
  smallestHeader = 25,
  retransmissions = 26,
  ipBytes = 27,
}
export enum Feature {
  forward = 0,
  backward = 28,
  lengths = 56,
  gaps = 62,
  active = 68,
  idle = 74,
  /** FIN, SYN, RST, PSH, ACK, URG, CWR and ECE. */
  flags = 80,
  sourcePort = 88,
  destinationPort = 89,
  protocol = 90,
  duration = 91,
  byteRate = 92,
  packetRate = 93,
  downUpRatio = 94,
  packetSize = 95,
  icmpCode = 96,
  icmpType = 97,
  retransmissions = 98,
  connectionTime = 99,
}
const FEATURE_COUNT = 100;

const { fin, syn, rst, psh, ack, urg, ece, cwr } = TcpFlag;
/** The flag that each flag column of the 2017 tables really holds. */
const SCRAMBLED_FLAGS = [rst, psh, ece, syn, ack, fin, urg, cwr];

/** Turns flow records into one reused row of feature values. */
export class FlowFeatures {
  readonly values = new Float64Array(FEATURE_COUNT);
  private readonly lengths = new Float64Array(Stat.max + 1);

  constructor(private readonly profile: FlowProfile) {}

  compute(fields: Float64Array, at: number): void {
    const { values, profile } = this;
    const forward = at + Flow.forward;
    const backward = at + Flow.backward;
    const duration = fields[at + Flow.last] - fields[at + Flow.start];
    const protocol = fields[at + Flow.protocol];
    const packets = packetCount(fields, at);
    const bytes = fields[forward + Side.lengths + Stat.sum] + fields[backward + Side.lengths + Stat.sum];
    values[Feature.sourcePort] = fields[at + Flow.sourcePort];
    values[Feature.destinationPort] = fields[at + Flow.destinationPort];
    values[Feature.protocol] = protocol;
    values[Feature.duration] = duration;
    this.computeSide(fields, at, forward, Feature.forward);
    this.computeSide(fields, at, backward, Feature.backward);
    this.computeLengths(fields, at);
    this.summarise(fields, at + Flow.gaps, Feature.gaps);
    this.summarise(fields, at + Flow.active, Feature.active);
    this.summarise(fields, at + Flow.idle, Feature.idle);
    this.computeFlags(fields, at);
    const instantRate = duration === 0 ? profile.instantRate : undefined;
    values[Feature.byteRate] = instantRate ?? bytes / (duration / SECOND);
    values[Feature.packetRate] = instantRate ?? packets / (duration / SECOND);
    values[Feature.downUpRatio] = this.ratio(
      values[Feature.backward + SideFeature.packets],
      values[Feature.forward + SideFeature.packets],
    );
    values[Feature.packetSize] = values[Feature.lengths + Summary.total] / packets;
    values[Feature.icmpCode] = isIcmp(protocol) ? fields[at + Flow.icmpCode] : -1;
    values[Feature.icmpType] = isIcmp(protocol) ? fields[at + Flow.icmpType] : -1;
    values[Feature.retransmissions] = fields[forward + Side.retransmissions] + fields[backward + Side.retransmissions];
    const timed = profile.protocols === undefined || protocol === Protocol.tcp || protocol === Protocol.udp;
    values[Feature.connectionTime] = timed ? fields[at + Flow.earlierTime] + duration : 0;
  }

  private ratio(amount: number, divisor: number): number {
    if (divisor === 0) return 0;
    return this.profile.integerDivision ? Math.trunc(amount / divisor) : amount / divisor;
  }

  /** The deviation is the sample form. */
  private summarise(fields: Float64Array, stat: number, to: number): void {
    const { values } = this;
    const count = fields[stat + Stat.count];
    const variance = count <= 1 ? 0 : fields[stat + Stat.spread] / (count - 1);
    values[to + Summary.total] = fields[stat + Stat.sum];
    values[to + Summary.mean] = count === 0 ? 0 : fields[stat + Stat.sum] / count;
    values[to + Summary.std] = Math.sqrt(variance);
    values[to + Summary.max] = fields[stat + Stat.max];
    values[to + Summary.min] = fields[stat + Stat.min];
    values[to + Summary.variance] = variance;
  }

  private computeSide(fields: Float64Array, at: number, side: number, to: number): void {
    const { values, profile } = this;
    const packets = fields[side + Side.lengths + Stat.count];
    const duration = values[Feature.duration];
    const pauses = fields[at + Flow.pauses];
    const subflows = profile.subflows === "one" ? 1 : profile.subflows === "pauses" ? pauses : pauses + 1;
    const hasWindow = packets > 0 && fields[at + Flow.protocol] === Protocol.tcp;
    const bulks = fields[side + Side.bulks];
    this.summarise(fields, side + Side.lengths, to + SideFeature.lengths);
    this.summarise(fields, side + Side.gaps, to + SideFeature.gaps);
    values[to + SideFeature.packets] = packets;
    values[to + SideFeature.psh] = fields[side + Side.psh];
    values[to + SideFeature.urg] = fields[side + Side.urg];
    values[to + SideFeature.rst] = fields[side + Side.rst];
    values[to + SideFeature.headerBytes] = fields[side + Side.headerBytes];
    values[to + SideFeature.packetRate] = duration > 0 ? packets / (duration / SECOND) : 0;
    values[to + SideFeature.bulkBytes] = this.ratio(fields[side + Side.bulkBytes], bulks);
    values[to + SideFeature.bulkPackets] = this.ratio(fields[side + Side.bulkPackets], bulks);
    values[to + SideFeature.bulkRate] = this.ratio(
      fields[side + Side.bulkBytes],
      fields[side + Side.bulkTime] / SECOND,
    );
    values[to + SideFeature.subflowPackets] = this.ratio(packets, subflows);
    values[to + SideFeature.subflowBytes] = this.ratio(fields[side + Side.lengths + Stat.sum], subflows);
    values[to + SideFeature.window] = hasWindow ? fields[side + Side.window] : profile.missingWindow;
    values[to + SideFeature.dataPackets] = fields[side + Side.dataPackets];
    values[to + SideFeature.smallestHeader] = fields[side + Side.smallestHeader];
    values[to + SideFeature.retransmissions] = fields[side + Side.retransmissions];
    values[to + SideFeature.ipBytes] = fields[side + Side.ipBytes];
    if (!profile.firstPacketFaults) return;
    const sentFirst = to === Feature.forward;
    values[to + SideFeature.psh] = Number(sentFirst && (fields[at + Flow.firstFlags] & psh) !== 0);
    values[to + SideFeature.urg] = Number(sentFirst && (fields[at + Flow.firstFlags] & urg) !== 0);
    values[to + SideFeature.dataPackets] -= Number(sentFirst && fields[at + Flow.firstPayload] > 0);
  }

  /** Merges the two directions' payload lengths. */
  private computeLengths(fields: Float64Array, at: number): void {
    const { lengths } = this;
    const forward = at + Flow.forward + Side.lengths;
    const backward = at + Flow.backward + Side.lengths;
    // An empty side must not lend its zeros to the extremes.
    const a = fields[forward + Stat.count] > 0 ? forward : backward;
    const b = fields[backward + Stat.count] > 0 ? backward : forward;
    const count = packetCount(fields, at);
    const apart = fields[a + Stat.sum] / fields[a + Stat.count] - fields[b + Stat.sum] / fields[b + Stat.count];
    const between = (apart * apart * fields[a + Stat.count] * fields[b + Stat.count]) / count;
    lengths[Stat.count] = count;
    lengths[Stat.sum] = fields[forward + Stat.sum] + fields[backward + Stat.sum];
    lengths[Stat.spread] = fields[forward + Stat.spread] + fields[backward + Stat.spread] + between;
    lengths[Stat.min] = Math.min(fields[a + Stat.min], fields[b + Stat.min]);
    lengths[Stat.max] = Math.max(fields[a + Stat.max], fields[b + Stat.max]);
    if (this.profile.firstPacketFaults) addValue(lengths, 0, fields[at + Flow.firstPayload]);
    this.summarise(lengths, 0, Feature.lengths);
  }

  private computeFlags(fields: Float64Array, at: number): void {
    const { values } = this;
    let to: number = Feature.flags;
    if (this.profile.scrambledFlags) {
      for (const flag of SCRAMBLED_FLAGS) values[to++] = Number((fields[at + Flow.firstFlags] & flag) !== 0);
      return;
    }
    const forward = at + Flow.forward;
    const backward = at + Flow.backward;
    values[to++] = fields[forward + Side.fin] + fields[backward + Side.fin];
    values[to++] = fields[at + Flow.syn];
    values[to++] = fields[forward + Side.rst] + fields[backward + Side.rst];
    values[to++] = fields[forward + Side.psh] + fields[backward + Side.psh];
    values[to++] = fields[at + Flow.ack];
    values[to++] = fields[forward + Side.urg] + fields[backward + Side.urg];
    values[to++] = fields[at + Flow.cwr];
    values[to] = fields[at + Flow.ece];
  }
}
