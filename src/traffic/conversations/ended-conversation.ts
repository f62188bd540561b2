import { ADDRESS_WORDS } from "../../core/address.ts";

/** A conversation that has ended, or a stretch of one that lasts. The initiator is the source. One instance is reused. */
export class EndedConversation {
  readonly type = "conversation";
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  protocol = 0;
  sourcePort = 0;
  destinationPort = 0;
  /** When the whole conversation began, and when this stretch ended. */
  start = Number.NaN;
  end = Number.NaN;
  /** This is its first stretch, and its opening was seen. */
  opens = false;
  sentPackets = Number.NaN;
  replyPackets = Number.NaN;
  /** Of payload. */
  sentBytes = Number.NaN;
  replyBytes = Number.NaN;
  /** With the headers. */
  sentIpBytes = Number.NaN;
  answered = false;
  refused = false;
  /** The initiator acknowledged a TCP handshake. Only if `proved` did it know the server's sequence number. */
  established = false;
  proved = false;
  /** A FIN or a reset ended it. */
  closed = false;
  fromRecords = false;
  /** The protocol that an analyzer recognised, such as `ssh` or `tls`. */
  service = "";
}
