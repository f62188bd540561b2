import type { Message, MessageType } from "../../input/messages/message.ts";
import type { Packet } from "../../input/packets/packet.ts";
import type { ConversationTable } from "../conversations/conversation-table.ts";

export interface AnalysisOptions {
  readonly wanted: readonly MessageType[];
  readonly onMessage: (message: Message) => void;
}

/** Hands each conversation's payloads to the analyzer that recognises them. */
export class Analysis {
  readonly counters = {};

  constructor(
    readonly table: ConversationTable,
    readonly options: AnalysisOptions,
  ) {}

  /** Takes a packet with payload. Returns false once no more of the conversation is wanted. */
  add(_slot: number, _packet: Packet, _isReply: boolean): boolean {
    return false;
  }

  /** The protocol that was recognised, until `end`. */
  serviceOf(_slot: number): string {
    return "";
  }

  /** The conversation is over, or its slot is needed. */
  end(_slot: number): void {}

  advanceTo(_time: number): void {}

  finish(): void {}
}
