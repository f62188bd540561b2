import type { Message } from "../messages/message.ts";
import type { FlowRecord } from "./flow-record.ts";

/** Where flow records and logged messages go, in the order of their arrival. */
export interface RecordSink {
  /** May change the record. */
  addRecord(record: FlowRecord): void;
  addMessage(message: Message): void;
  /** Call every so often, with the clock's time in microseconds, while records arrive live. */
  advanceClock(now: number): void;
  /** Lets go of what is held, a part at each step, so that the caller can write output in between. */
  finishing(): Iterable<void>;
  readonly counters: {
    conversations: number;
    duplicateRecords: number;
    lateRecords: number;
    droppedRecords: number;
    /** While records arrive live: how far what has been passed on trails the clock. */
    delaySeconds?: number;
  };
}

export interface RecordSinkOptions {
  /** How long a live record waits for those that come after it but tell of earlier traffic. */
  readonly delaySeconds?: number;
  /** Keeps records that a second exporter repeats. */
  readonly asCaptured?: boolean;
  /** How many records can be held; a power of two. */
  readonly capacity?: number;
}
