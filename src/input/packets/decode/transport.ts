import { Fragment, type Packet, Protocol } from "../packet.ts";

const TCP_HEADER_BYTES = 20;
/** Up to and including the window. */
const TCP_FIELD_BYTES = 16;
const UDP_HEADER_BYTES = 8;
const ICMP_HEADER_BYTES = 8;
const SCTP_HEADER_BYTES = 12;

/**
 * Fills the fields from the ports on, for a transport header at `at` that with its payload is `length` bytes on the
 * wire. False when the snap length cut off fields that were sent. A header that was sent short or wrong, as attack
 * tools do, still gives a packet, with 0 in the fields that it lacks.
 */
export function decodeTransport(packet: Packet, view: DataView, at: number, length: number, end: number): boolean {
  const captured = Math.min(length, end - at);
  const { protocol } = packet;
  let header = 0;
  let fieldBytes = 0;
  packet.sourcePort = packet.destinationPort = packet.icmpType = packet.icmpCode = 0;
  packet.tcpFlags = packet.tcpWindow = packet.tcpSequence = packet.tcpAcknowledgement = 0;
  if (packet.fragment === Fragment.later) {
    header = 0;
  } else if (protocol === Protocol.tcp) {
    fieldBytes = TCP_FIELD_BYTES;
    header = TCP_HEADER_BYTES;
    if (captured >= 4) readPorts(packet, view, at);
    if (captured >= TCP_FIELD_BYTES) header = Math.max(header, readTcp(packet, view, at));
  } else if (protocol === Protocol.udp || protocol === Protocol.sctp) {
    fieldBytes = 4;
    header = protocol === Protocol.udp ? UDP_HEADER_BYTES : SCTP_HEADER_BYTES;
    if (captured >= 4) readPorts(packet, view, at);
  } else if (protocol === Protocol.icmp || protocol === Protocol.icmpv6) {
    fieldBytes = 2;
    header = ICMP_HEADER_BYTES;
    if (captured >= 2) readIcmp(packet, view, at);
  }
  header = Math.min(header, length);
  packet.transportHeaderLength = header;
  packet.payloadLength = length - header;
  packet.payloadOffset = at + header;
  packet.payloadCaptured = Math.max(0, captured - header);
  return captured >= Math.min(fieldBytes, length);
}

function readPorts(packet: Packet, view: DataView, at: number): void {
  packet.sourcePort = view.getUint16(at);
  packet.destinationPort = view.getUint16(at + 2);
}

/** Returns the header's length. */
function readTcp(packet: Packet, view: DataView, at: number): number {
  const word = view.getInt32(at + 12);
  packet.tcpSequence = view.getInt32(at + 4);
  packet.tcpAcknowledgement = view.getInt32(at + 8);
  packet.tcpFlags = (word >>> 16) & 255;
  packet.tcpWindow = word & 0xffff;
  return 4 * (word >>> 28);
}

function readIcmp(packet: Packet, view: DataView, at: number): void {
  packet.icmpType = view.getUint8(at);
  packet.icmpCode = view.getUint8(at + 1);
}
