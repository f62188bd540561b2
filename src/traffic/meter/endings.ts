import { SECOND } from "../../core/time.ts";
import { type Packet, Protocol, TcpFlag } from "../../input/packets/packet.ts";
import { FLOW_TIMEOUT, Flow, Side, State } from "./record.ts";

/** What a packet does to the flow that its key already has. */
export enum Step {
  add = 0,
  /** It is added, and the flow takes only stragglers from now on. */
  addAndClose = 1,
  addAndEnd = 2,
  discard = 3,
  /** It opens a flow that keeps the old one's endpoints. */
  continue = 4,
  /** It opens a flow whose direction is chosen afresh. */
  restart = 5,
}

/** `expired` says that the flow is past its timeout. A rule may change the flow's state bits. */
export type EndingRule = (
  fields: Float64Array,
  at: number,
  packet: Packet,
  backward: boolean,
  expired: boolean,
  /** After a longer one, an expired flow without TCP's handshake to go by starts afresh. */
  longestSilence: number,
) => Step;

/** How long a closed connection waits for its last acknowledgements and repeats. */
export const LINGER = 5 * SECOND;

const { fin, syn, rst, ack } = TcpFlag;

export const endAtFirstFin: EndingRule = (_fields, _at, packet, _backward, expired) => {
  if (expired) return Step.continue;
  return packet.tcpFlags & fin ? Step.addAndEnd : Step.add;
};

export const endAtBackwardFin: EndingRule = (fields, at, packet, backward, expired) => {
  if (expired) return Step.continue;
  if (!(packet.tcpFlags & fin)) return packet.tcpFlags & rst ? Step.addAndEnd : Step.add;
  if (backward) return Step.addAndEnd;
  if (fields[at + Flow.state] & State.oneFin) return Step.discard;
  fields[at + Flow.state] |= State.oneFin;
  return Step.add;
};

function otherSideSentFin(fields: Float64Array, at: number, backward: boolean): boolean {
  return fields[at + (backward ? Flow.forward : Flow.backward) + Side.fin] > 0;
}

export const endAtNextSyn: EndingRule = (fields, at, packet, backward, expired, longestSilence) => {
  const event = (packet.tcpFlags & (fin | syn | rst)) | (fields[at + Flow.state] & State.bothFins);
  const plain = packet.protocol !== Protocol.icmp && !event && !expired;
  return plain ? Step.add : stepTowardsNextSyn(fields, at, packet, backward, expired, longestSilence);
};

const stepTowardsNextSyn: EndingRule = (fields, at, packet, backward, expired, longestSilence) => {
  const { protocol, tcpFlags } = packet;
  const state = fields[at + Flow.state];
  if (state & State.closed && tcpFlags & syn) return Step.restart;
  if (expired) {
    const talking = protocol === Protocol.udp && packet.time - fields[at + Flow.last] <= longestSilence;
    return talking || protocol === Protocol.tcp ? Step.continue : Step.restart;
  }
  if (tcpFlags & fin) {
    const both = state & State.oneFin && otherSideSentFin(fields, at, backward);
    fields[at + Flow.state] |= both ? State.bothFins : State.oneFin;
  } else if (tcpFlags & rst || (tcpFlags & ack && state & State.bothFins)) {
    fields[at + Flow.state] |= State.closed;
  } else if (protocol === Protocol.icmp) {
    const unlike = packet.icmpType !== fields[at + Flow.icmpType] && packet.icmpCode !== fields[at + Flow.icmpCode];
    if (unlike) return Step.restart;
  }
  return Step.add;
};

export const endAfterClose: EndingRule = (fields, at, packet, backward, expired, longestSilence) => {
  const event = (packet.tcpFlags & (fin | syn | rst)) | (fields[at + Flow.state] & State.closed);
  // Joined recordings step back in time, and must not give one flow that lasts years.
  if (packet.time - fields[at + Flow.last] < -FLOW_TIMEOUT) return Step.restart;
  return event || expired ? stepAroundClose(fields, at, packet, backward, expired, longestSilence) : Step.add;
};

const stepAroundClose: EndingRule = (fields, at, packet, backward, expired, longestSilence) => {
  const { time, tcpFlags } = packet;
  const silence = time - fields[at + Flow.last];
  const opening = (tcpFlags & (syn | ack)) === syn;
  if (fields[at + Flow.state] & State.closed) {
    return opening || expired || time - fields[at + Flow.closed] > LINGER ? Step.restart : Step.add;
  }
  if (expired)
    return opening || (packet.protocol !== Protocol.tcp && silence > longestSilence) ? Step.restart : Step.continue;
  if (opening && fields[at + Flow.forward + Side.fin] + fields[at + Flow.backward + Side.fin] > 0) return Step.restart;
  return tcpFlags & rst || (tcpFlags & fin && otherSideSentFin(fields, at, backward)) ? Step.addAndClose : Step.add;
};
