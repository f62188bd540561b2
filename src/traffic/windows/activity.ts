import { ADDRESS_WORDS } from "../../core/address.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { FlowKey } from "../flow-index.ts";

/**
 * What is counted of a conversation. Each is an event or an amount, so counts add up over time and over sensors.
 * Packets are the initiator's unless named as replies. NaN means that the source cannot tell, and survives addition.
 */
export enum Count {
  opened = 0,
  openedBySyn = 1,
  openedBySynAck = 2,
  answered = 3,
  established = 4,
  refused = 5,
  finished = 6,
  packets = 7,
  bytes = 8,
  payloadPackets = 9,
  payloadBytes = 10,
  payloadSquares = 11,
  synPackets = 12,
  resetPackets = 13,
  fragments = 14,
  echoRequests = 15,
  icmpErrors = 16,
  /** Sent after the initiator acknowledged the responder's own sequence number. */
  provedPackets = 17,
  replyPackets = 18,
  replyPayloadBytes = 19,
  /** Turns of a TCP dialogue: runs of payload from one side. */
  requests = 20,
  responses = 21,
  httpRequests = 22,
  tlsHandshakes = 23,
  loginMessages = 24,
  loginRefusals = 25,
  /** How long the conversation had lasted when this activity began. */
  ageSeconds = 26,
  /** From flow records only: the packets that the exporter looked at, before its sampling rate was applied. */
  samples = 27,
  /** Each starts three counts: how many turns, and the sum and the sum of squares of their first segments' sizes. */
  requestSizes = 28,
  responseSizes = 31,
  /** As the analyzers tell them. */
  loginSuccesses = 34,
  loginFailures = 35,
}
export const COUNTS = Count.loginFailures + 1;

/** A sampled packet stands for many, but is evidence of at most this many, or one would fill a window. */
const MOST_PER_SAMPLE = 20;

export function evidentPackets(packets: number, samples: number): number {
  return samples > 0 ? Math.min(packets, MOST_PER_SAMPLE * samples) : packets || 0;
}

export const INITIATOR = 0;
export const RESPONDER = ADDRESS_WORDS;
export const PROTOCOL = 8;
export const INITIATOR_PORT = 9;
export const RESPONDER_PORT = 10;
export const ACTIVITY_WORDS = 11;

/** One row for each conversation in each tick in which it was active. Windows are these rows, grouped by host. */
export class ActivityLog {
  readonly words: Int32Array;
  readonly counts: Float32Array;
  /** The first and the last packet time of each row. */
  readonly times: Float64Array;
  /** One bit for each window length: set if this is the conversation's first activity in that window. */
  readonly firstInWindow: Uint8Array;
  rows = 0;
  /** Each row's requests and evident packets, side by side, since every length of window reads them in every view. */
  private readonly amounts: Float32Array;
  private amountRows = 0;

  constructor(readonly capacity: number) {
    this.words = new Int32Array(capacity * ACTIVITY_WORDS);
    this.counts = new Float32Array(capacity * COUNTS);
    this.amounts = new Float32Array(capacity * 2);
    this.times = new Float64Array(capacity * 2);
    this.firstInWindow = new Uint8Array(capacity);
  }

  append(key: FlowKey, isReply: boolean, time: number, firstInWindow: number): number {
    const { words } = this;
    const row = this.rows++;
    const at = row * ACTIVITY_WORDS;
    const initiator = isReply ? DESTINATION : SOURCE;
    for (let word = 0; word < ADDRESS_WORDS; word++) {
      words[at + INITIATOR + word] = key.addresses[initiator + word];
      words[at + RESPONDER + word] = key.addresses[DESTINATION - initiator + word];
    }
    words[at + INITIATOR_PORT] = isReply ? key.destinationPort : key.sourcePort;
    words[at + RESPONDER_PORT] = isReply ? key.sourcePort : key.destinationPort;
    words[at + PROTOCOL] = key.protocol;
    this.firstInWindow[row] = firstInWindow;
    this.times[2 * row] = time;
    this.times[2 * row + 1] = time;
    return row;
  }

  /** Call only when the rows so far take no more counts. */
  evidentAmounts(): Float32Array {
    const { amounts, counts } = this;
    for (let row = this.amountRows; row < this.rows; row++) {
      const at = row * COUNTS;
      amounts[2 * row] = counts[at + Count.requests] || 0;
      amounts[2 * row + 1] = evidentPackets(counts[at + Count.packets], counts[at + Count.samples]);
    }
    this.amountRows = this.rows;
    return amounts;
  }

  /** Call once the rows to keep have been moved to the front. */
  shrink(rows: number): void {
    this.counts.fill(0, rows * COUNTS, this.rows * COUNTS);
    this.rows = rows;
    this.amountRows = 0;
  }
}
