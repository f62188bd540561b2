import type { Ends, Message, MessageType } from "../../input/messages/message.ts";
import type { Packet } from "../../input/packets/packet.ts";

export class AnalysisCounters {
  malformedMessages = 0;
  evictedStreams = 0;
  evictedQuestions = 0;
  unreadQuicPackets = 0;
}

export interface MessageSink {
  readonly counters: AnalysisCounters;
  emit(message: Message): void;
}

/** One side of a connection, as it stands while its bytes are read. */
export interface Sender {
  readonly isClient: boolean;
  /** When the bytes were seen. */
  readonly time: number;
  /** No more will be added to these bytes, so what is left unread is lost. */
  readonly isCut: boolean;
  /** How many bytes the snap length took from their end. */
  readonly missing: number;
  /** They end a segment with TCP's push flag, and so one of the sender's writes. */
  readonly isPushed: boolean;
}

/** What an analyzer can do with the conversation that it reads. */
export interface Connection {
  readonly sink: MessageSink;
  readonly isDatagram: boolean;
  readonly ends: Ends;
  /** The time of its last packet, with or without payload. */
  readonly lastSeen: number;
  /** Counts bytes that the analyzer keeps, or with a negative number lets go, against the limit on memory. */
  hold(bytes: number): void;
  /** Nothing more of the conversation is wanted. */
  stop(): void;
  /** Counts a message that breaks the protocol, unless bytes that the capture lacks could be the cause. */
  noteMalformed(): void;
  /** Notes a malformed message, and stops. */
  reject(): void;
  /** The unread bytes belong to another protocol, as after STARTTLS. Its content tells which, unless it is given. */
  handOver(protocol?: AppProtocol): void;
}

/** Turns one conversation into messages. */
export abstract class Analyzer {
  constructor(protected readonly connection: Connection) {}

  /**
   * Takes one side's next bytes, in order, and returns how far it has read. It is called again with the rest, and
   * returning `at` waits for more. A place beyond `end` passes over that much of the stream.
   */
  abstract read(bytes: Uint8Array, at: number, end: number, from: Sender): number;

  /** That many bytes will never be read, so the next ones may not begin a message. */
  lose(_length: number, _from: Sender): void {}

  /** Called every few seconds. Returns whether it waits for anything; if not, the calls may pause until more bytes come. */
  review(_now: number): boolean {
    return false;
  }

  /** A FIN or a reset was seen. Returns whether to read on, since a side that has closed can still be answered. */
  close(): boolean {
    return false;
  }

  /** Emits whatever is still held. */
  end(): void {}
}

/** What some bytes say of a protocol. */
export enum Claim {
  no,
  /** More bytes would tell. */
  maybe,
  /** They are the protocol's, and were sent by this side. */
  client,
  server,
  /** They are the protocol's, and from here on it has nothing to give. */
  opaque,
}

export interface AppProtocol {
  readonly name: string;
  readonly gives: MessageType;
  /** It can be recognised in the middle of a TCP connection, and not only by its opening. */
  readonly recurs?: boolean;
  /** `fromClient` is what the handshake says, or else a guess from the ports. */
  recognise?(bytes: Uint8Array, at: number, end: number, fromClient: boolean): Claim;
  recogniseDatagram?(packet: Packet): Claim;
  open(connection: Connection): Analyzer;
  /** For a protocol that keeps nothing by conversation: takes each datagram in place of an analyzer. */
  readDatagram?(packet: Packet): void;
  advanceTo?(time: number): void;
  finish?(): void;
}
