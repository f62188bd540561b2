import { ADDRESS_WORDS } from "../../core/address.ts";
import type { Ends } from "../../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import { FlowIndex, KEY_PORTS, KEY_PROTOCOL, KEY_WORDS } from "../flow-index.ts";
import { addressText } from "./address-text.ts";
import type { EndedConversation } from "./ended-conversation.ts";
import { State, Time, Word } from "./layout.ts";

/** Conversations' keys and records, by slot. */
export class ConversationTable {
  readonly index: FlowIndex;
  readonly words: Int32Array;
  readonly times: Float64Array;

  constructor(readonly capacity: number) {
    this.index = new FlowIndex(capacity);
    this.words = new Int32Array(capacity * Word.count);
    this.times = new Float64Array(this.words.buffer);
  }

  /** With `isBackward`, the client is the receiver of the packet that made the key. */
  endsOf(slot: number, isBackward: boolean): Ends {
    const { keys } = this.index;
    const state = this.words[slot * Word.count + Word.state];
    const at = slot * KEY_WORDS;
    const client = isBackward ? DESTINATION : SOURCE;
    const ports = keys[at + KEY_PORTS];
    return {
      client: addressText(keys, at + client),
      clientPort: isBackward ? ports & 0xffff : ports >>> 16,
      server: addressText(keys, at + DESTINATION - client),
      serverPort: isBackward ? ports >>> 16 : ports & 0xffff,
      protocol: keys[at + KEY_PROTOCOL],
      proved: (state & State.proved) !== 0 && isBackward === ((state & State.flipped) !== 0),
    };
  }

  /** Fills in all that the record knows. */
  describe(slot: number, into: EndedConversation): void {
    const { words, times } = this;
    const { keys } = this.index;
    const record = slot * Word.count;
    const state = words[record + Word.state];
    const client = state & State.flipped ? DESTINATION : SOURCE;
    for (let word = 0, at = slot * KEY_WORDS; word < ADDRESS_WORDS; word++, at++) {
      into.addresses[SOURCE + word] = keys[at + client];
      into.addresses[DESTINATION + word] = keys[at + DESTINATION - client];
    }
    const ports = this.portsOf(slot);
    into.sourcePort = ports >>> 16;
    into.destinationPort = ports & 0xffff;
    into.protocol = keys[slot * KEY_WORDS + KEY_PROTOCOL];
    into.start = times[slot * Time.count + Time.start];
    into.end = times[slot * Time.count + Time.last];
    into.sentPackets = words[record + Word.sentPackets];
    into.sentBytes = words[record + Word.sentBytes] >>> 0;
    into.sentIpBytes = words[record + Word.sentIpBytes] >>> 0;
    into.replyPackets = words[record + Word.replyPackets];
    into.replyBytes = words[record + Word.replyBytes] >>> 0;
    into.answered = (state & State.answered) !== 0;
    into.refused = (state & State.refused) !== 0;
    into.established = (state & State.established) !== 0;
    into.proved = (state & State.proved) !== 0;
    into.closed = (state & State.ended) !== 0;
  }

  /** Starts its counts of packets and bytes afresh. */
  clearAmounts(slot: number): void {
    const { words } = this;
    const record = slot * Word.count;
    words[record + Word.sentPackets] = words[record + Word.sentBytes] = words[record + Word.sentIpBytes] = 0;
    words[record + Word.replyPackets] = words[record + Word.replyBytes] = 0;
  }

  /** The initiator's port in the high half. */
  private portsOf(slot: number): number {
    const ports = this.index.keys[slot * KEY_WORDS + KEY_PORTS];
    return this.words[slot * Word.count + Word.state] & State.flipped ? (ports << 16) | (ports >>> 16) : ports;
  }
}
