import type { Ends, MessageType } from "../../../input/messages/message.ts";
import { type Packet, TcpFlag } from "../../../input/packets/packet.ts";
import type { ConversationTable } from "../../conversations/conversation-table.ts";
import { Time } from "../../conversations/layout.ts";
import { type Analyzer, type AppProtocol, Claim, type Connection, type MessageSink } from "../analyzer.ts";
import type { Recogniser } from "../recognise.ts";
import { Side, type SideReader } from "./side.ts";

/** What all streams have in common. */
export interface StreamContext {
  readonly table: ConversationTable;
  readonly sink: MessageSink;
  readonly recogniser: Recogniser;
  readonly wanted: readonly MessageType[];
  /** The bytes that all streams hold. */
  readonly memory: { held: number };
}

export enum Progress {
  reading,
  /** No wanted analyzer takes these bytes, though one may take later ones. */
  unclaimed,
  stopped,
}

/** A conversation that is being read: its two sides, and the analyzer that has claimed it, if one has yet. */
export class Stream implements Connection, SideReader {
  progress = Progress.reading;
  protocol?: AppProtocol;
  /** The sender of the packet that made the conversation's key, and the other. */
  readonly forward = new Side(this);
  readonly backward = new Side(this);
  readonly sink: MessageSink;
  held = 0;
  lastTime = Number.NaN;
  /** `StreamPool` keeps these two: when it last looked at the stream, and the `Queue` that holds it. */
  reviewTime = Number.NaN;
  queue = 0;
  private analyzer?: Analyzer;
  private knownEnds?: Ends;
  /** The analyzer has changed, so bytes that the last one left may now be read. */
  private hasChanged = false;
  private hasLost = false;

  constructor(
    private readonly context: StreamContext,
    readonly slot: number,
    readonly isDatagram: boolean,
  ) {
    this.sink = context.sink;
  }

  get ends(): Ends {
    if (!this.knownEnds?.proved) this.knownEnds = this.context.table.endsOf(this.slot, this.backward.isClient);
    return this.knownEnds;
  }

  get lastSeen(): number {
    return this.context.table.times[this.slot * Time.count + Time.last];
  }

  add(packet: Packet, isBackward: boolean, isOneWay: boolean): void {
    const side = isBackward ? this.backward : this.forward;
    this.lastTime = packet.time;
    if (this.isDatagram) {
      side.addDatagram(packet);
      return;
    }
    if (packet.tcpFlags & TcpFlag.ack)
      (isBackward ? this.forward : this.backward).acknowledge(packet.tcpAcknowledgement);
    side.add(packet, isOneWay);
    if (this.hasChanged) this.offerAgain(false);
  }

  setClient(isBackward: boolean): void {
    this.backward.isClient = isBackward;
    this.forward.isClient = !isBackward;
    this.knownEnds = undefined;
  }

  open(protocol: AppProtocol): void {
    this.protocol = protocol;
    if (this.context.wanted.includes(protocol.gives)) this.analyzer = protocol.open(this);
    else this.progress = Progress.unclaimed;
  }

  read(bytes: Uint8Array, at: number, end: number, from: Side): number {
    if (!this.analyzer && this.progress === Progress.reading) this.recognise(bytes, at, end, from);
    const { analyzer } = this;
    if (this.progress !== Progress.reading) return end;
    if (!analyzer) return at;
    const next = analyzer.read(bytes, at, end, from);
    // An analyzer that gives bytes back unread has seen that they are not its own, so it cannot claim them again.
    return next === at && analyzer !== this.analyzer ? this.read(bytes, at, end, from) : next;
  }

  lose(length: number, from: Side): void {
    this.hasLost = true;
    if (this.progress !== Progress.reading) return;
    if (this.analyzer) this.analyzer.lose(length, from);
    else this.progress = Progress.unclaimed;
  }

  hold(bytes: number): void {
    this.held += bytes;
    this.context.memory.held += bytes;
  }

  stop(): void {
    this.progress = Progress.stopped;
  }

  noteMalformed(): void {
    if (!this.hasLost && this.forward.missing + this.backward.missing === 0) this.sink.counters.malformedMessages++;
  }

  reject(): void {
    this.noteMalformed();
    // What cannot be read is judged by its sizes, like any unknown service.
    if (this.protocol?.gives === "login") this.protocol = undefined;
    this.stop();
  }

  handOver(protocol?: AppProtocol): void {
    this.analyzer?.end();
    this.analyzer = undefined;
    this.hasChanged = true;
    if (protocol) this.open(protocol);
  }

  /** Returns whether its analyzer waits for anything. */
  review(now: number): boolean {
    return this.analyzer?.review(now) ?? false;
  }

  /** Returns whether it is worth reading on. */
  close(): boolean {
    return this.analyzer?.close() || this.forward.hasHole || this.backward.hasHole;
  }

  /** Reads what is left, the client's first, and has the analyzer emit what it holds. */
  end(): void {
    if (this.progress === Progress.reading) {
      const { client } = this;
      client.flush();
      this.otherThan(client).flush();
      this.offerAgain(true);
    }
    this.analyzer?.end();
    this.context.memory.held -= this.held;
  }

  private get client(): Side {
    return this.forward.isClient ? this.forward : this.backward;
  }

  private otherThan(side: Side): Side {
    return side === this.forward ? this.backward : this.forward;
  }

  private offerAgain(isLast: boolean): void {
    const { client } = this;
    this.hasChanged = false;
    client.offerAgain(isLast);
    this.otherThan(client).offerAgain(isLast);
  }

  private recognise(bytes: Uint8Array, at: number, end: number, from: Side): void {
    const { recogniser } = this.context;
    const claim = recogniser.recognise(bytes, at, end, from.isClient);
    if (claim === Claim.no) this.progress = Progress.unclaimed;
    else if (claim === Claim.opaque) {
      this.protocol = recogniser.claimant;
      this.stop();
    } else if (claim !== Claim.maybe) {
      this.setClient((from === this.backward) === (claim === Claim.client));
      this.open(recogniser.claimant);
      // A client may have spoken before the greeting that tells what it meant.
      this.otherThan(from).offerAgain(false);
    }
  }
}
