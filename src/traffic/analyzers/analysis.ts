import type { Message, MessageType } from "../../input/messages/message.ts";
import { Fragment, type Packet, Protocol } from "../../input/packets/packet.ts";
import type { ConversationTable } from "../conversations/conversation-table.ts";
import { State, Word } from "../conversations/layout.ts";
import { AnalysisCounters, type AppProtocol, Claim } from "./analyzer.ts";
import { listProtocols } from "./list.ts";
import { Recogniser } from "./recognise.ts";
import { firstSequence } from "./streams/reassembly.ts";
import { Progress, Stream, type StreamContext } from "./streams/stream.ts";
import { POOL_LIMITS, type PoolLimits, Queue, StreamPool } from "./streams/stream-pool.ts";

export interface AnalysisOptions {
  readonly wanted: readonly MessageType[];
  readonly onMessage: (message: Message) => void;
  readonly limits?: PoolLimits;
}

/** The bits of a conversation's `Word.analysis`. */
enum Note {
  /** One more than the place in the list of the protocol that was recognised. */
  protocol = 0xff,
  hasStream = 1 << 8,
  /** A stream was let go, and `Word.clientSequence` says how far its client had been read. */
  wasRead = 1 << 9,
  readBackward = 1 << 10,
  /** The bits from here up count the packets that no wanted analyzer has claimed. */
  oneLook = 1 << 16,
}

/** How many packets are looked at: for a protocol's opening, for any at all, and for any where the handshake was missed. */
const LOOKS = { opening: 4, tcp: 16, midConnection: 256, udp: 4 };
const DNS_PORT = 53;
/** A shorter segment that does not open its connection is not worth keeping to see what follows. */
const LEAST_DOUBTFUL_BYTES = 16;
const REORDERING_BYTES = 1 << 16;

/** Hands each conversation's payloads to the analyzer that recognises them. */
export class Analysis {
  readonly counters = new AnalysisCounters();
  private readonly words: Int32Array;
  private readonly protocols: readonly AppProtocol[];
  private readonly overUdp: readonly AppProtocol[];
  private readonly recurring: Recogniser;
  private readonly pool: StreamPool;
  private readonly context: StreamContext;

  constructor(
    private readonly table: ConversationTable,
    { wanted, onMessage, limits = POOL_LIMITS }: AnalysisOptions,
  ) {
    const sink = { counters: this.counters, emit: onMessage };
    this.words = table.words;
    this.protocols = listProtocols(sink);
    this.overUdp = this.protocols.filter((protocol) => protocol.recogniseDatagram);
    this.recurring = new Recogniser(this.protocols.filter((protocol) => protocol.recurs));
    this.pool = new StreamPool(table.capacity, limits, (stream, isLoss) => {
      if (isLoss) this.counters.evictedStreams++;
      this.release(stream);
    });
    this.context = { table, sink, wanted, recogniser: new Recogniser(this.protocols), memory: this.pool };
  }

  /** Takes a packet with payload. Returns false once no more of the conversation is wanted. */
  add(slot: number, packet: Packet, isReply: boolean): boolean {
    if (packet.fragment === Fragment.later) return true;
    const note = this.words[slot * Word.count + Word.analysis];
    if (note & Note.hasStream) return this.feed(this.pool.at(slot), packet);
    if (packet.protocol === Protocol.tcp) return this.lookAtSegment(slot, packet, isReply, note);
    return packet.protocol === Protocol.udp && this.lookAtDatagram(slot, packet, note);
  }

  /** The protocol that was recognised, until `end`. */
  serviceOf(slot: number): string {
    const note = this.words[slot * Word.count + Word.analysis];
    if (note === 0) return "";
    return ((note & Note.hasStream && this.pool.at(slot).protocol) || this.protocolIn(note))?.name ?? "";
  }

  /** The conversation has had a FIN or a reset, and fallen quiet. */
  close(slot: number): void {
    if (!(this.words[slot * Word.count + Word.analysis] & Note.hasStream)) return;
    const stream = this.pool.at(slot);
    if (stream.close()) this.pool.move(stream, Queue.closed);
    else this.release(stream);
  }

  /** The conversation's slot is needed. */
  end(slot: number): void {
    if (this.words[slot * Word.count + Word.analysis] & Note.hasStream) this.release(this.pool.at(slot));
    this.words[slot * Word.count + Word.analysis] = 0;
  }

  advanceTo(time: number): void {
    this.pool.advanceTo(time);
    for (const protocol of this.protocols) protocol.advanceTo?.(time);
  }

  finish(): void {
    this.pool.finish();
    for (const protocol of this.protocols) protocol.finish?.();
  }

  private protocolIn(note: number): AppProtocol | undefined {
    return note & Note.protocol ? this.protocols[(note & Note.protocol) - 1] : undefined;
  }

  private name(slot: number, protocol?: AppProtocol): void {
    const at = slot * Word.count + Word.analysis;
    this.words[at] = (this.words[at] & ~Note.protocol) | (protocol ? this.protocols.indexOf(protocol) + 1 : 0);
  }

  /** Counts a look that found nothing to read, and returns whether to look again. */
  private pass(slot: number, most: number): boolean {
    const at = slot * Word.count + Word.analysis;
    this.words[at] += Note.oneLook;
    return this.words[at] < most * Note.oneLook;
  }

  private lookAtSegment(slot: number, packet: Packet, isReply: boolean, note: number): boolean {
    const { bytes, payloadOffset: at, payloadCaptured } = packet;
    const isBackward = this.table.index.reversed;
    const sawSyn = (this.words[slot * Word.count + Word.state] & State.sawSyn) !== 0;
    const fromClient = sawSyn ? !isReply : packet.sourcePort > packet.destinationPort;
    const expected = this.words[slot * Word.count + Word.clientSequence];
    const lead = (firstSequence(packet) - expected) | 0;
    const isRepeat = lead < 0 && lead > -REORDERING_BYTES;
    if (isRepeat && note & Note.wasRead && isBackward === ((note & Note.readBackward) !== 0)) return true;

    const isFirst = sawSyn && note === 0;
    const isEarly = isFirst && fromClient && lead > 0 && lead < REORDERING_BYTES;
    const recogniser = note < LOOKS.opening * Note.oneLook ? this.context.recogniser : this.recurring;
    const claim = isEarly ? Claim.maybe : recogniser.recognise(bytes, at, at + payloadCaptured, fromClient);
    const most = sawSyn ? LOOKS.tcp : LOOKS.midConnection;
    if (claim === Claim.no || payloadCaptured === 0) return this.pass(slot, most);
    if (claim === Claim.maybe) {
      if (!isFirst && payloadCaptured < LEAST_DOUBTFUL_BYTES) return this.pass(slot, most);
      const stream = this.open(slot, packet, isBackward === fromClient);
      if (isEarly) (isBackward ? stream.backward : stream.forward).expect(expected);
      return this.feed(stream, packet);
    }
    const { claimant } = recogniser;
    this.name(slot, claimant);
    if (claim === Claim.opaque) return false;
    // TLS may yet follow.
    if (!this.context.wanted.includes(claimant.gives)) return this.pass(slot, most);
    return this.claim(slot, packet, claimant, claim);
  }

  private lookAtDatagram(slot: number, packet: Packet, note: number): boolean {
    const known = this.protocolIn(note);
    if (known?.readDatagram) {
      known.readDatagram(packet);
      return true;
    }
    const { overUdp } = this;
    for (let index = 0; index < overUdp.length; index++) {
      const protocol = overUdp[index];
      const claim = protocol.recogniseDatagram?.(packet);
      if (!claim) continue;
      this.name(slot, protocol);
      if (claim === Claim.opaque || !this.context.wanted.includes(protocol.gives)) return false;
      if (!protocol.readDatagram) return this.claim(slot, packet, protocol, claim);
      protocol.readDatagram(packet);
      return true;
    }
    // A few datagrams of noise must not hide all that a socket then asks of a resolver.
    return packet.destinationPort === DNS_PORT || this.pass(slot, LOOKS.udp);
  }

  private claim(slot: number, packet: Packet, protocol: AppProtocol, claim: Claim): boolean {
    const stream = this.open(slot, packet, this.table.index.reversed === (claim === Claim.client));
    stream.open(protocol);
    return this.feed(stream, packet);
  }

  private open(slot: number, packet: Packet, clientIsBackward: boolean): Stream {
    const stream = new Stream(this.context, slot, packet.protocol === Protocol.udp);
    const record = slot * Word.count;
    stream.setClient(clientIsBackward);
    stream.lastTime = packet.time;
    this.words[record + Word.analysis] |= Note.hasStream;
    this.pool.add(stream, this.words[record + Word.state] & State.proved ? Queue.busy : Queue.unproved);
    return stream;
  }

  private feed(stream: Stream, packet: Packet): boolean {
    const { slot } = stream;
    const state = this.words[slot * Word.count + Word.state];
    stream.add(packet, this.table.index.reversed, (state & State.answered) === 0);
    if (stream.progress !== Progress.reading) {
      this.release(stream);
      return (
        stream.progress === Progress.unclaimed &&
        this.pass(slot, state & State.sawSyn ? LOOKS.tcp : LOOKS.midConnection)
      );
    }
    // Where the handshake was missed, data in both directions shows as much.
    const isNowProved =
      stream.queue === Queue.unproved && !stream.isDatagram && stream.forward.hasSpoken && stream.backward.hasSpoken;
    if (isNowProved || stream.queue === Queue.dormant) this.pool.move(stream, Queue.busy);
    this.pool.makeRoom();
    return true;
  }

  private release(stream: Stream): void {
    const { slot, backward, forward } = stream;
    const record = slot * Word.count;
    stream.end();
    this.pool.remove(stream);
    this.name(slot, stream.protocol);
    this.words[record + Word.analysis] &= ~(Note.hasStream | Note.readBackward);
    this.words[record + Word.analysis] |= Note.wasRead | (backward.isClient ? Note.readBackward : 0);
    this.words[record + Word.clientSequence] = backward.isClient ? backward.next : forward.next;
  }
}
