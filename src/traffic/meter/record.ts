import { ADDRESS_WORDS } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";

/**
 * The layout of one flow's running totals: offsets into its record, counted in doubles. Enums, because the
 * build writes their values into the code that uses them.
 */

/** A running summary of some values. `spread` is the sum of squared distances from the mean. */
export enum Stat {
  count = 0,
  sum = 1,
  spread = 2,
  min = 3,
  max = 4,
}

/** One direction's totals. Fields that every packet touches come first, so that they share cache lines. */
export enum Side {
  lengths = 0,
  gaps = 5,
  last = 10,
  headerBytes = 11,
  smallestHeader = 12,
  ipBytes = 13,
  window = 14,
  dataPackets = 15,
  /** The sequence number after the furthest byte sent. */
  sequenceEnd = 16,
  runStart = 17,
  runLast = 18,
  runPackets = 19,
  runBytes = 20,
  psh = 21,
  bulks = 22,
  bulkPackets = 23,
  bulkBytes = 24,
  bulkTime = 25,
  retransmissions = 26,
  fin = 27,
  rst = 28,
  urg = 29,
}

export enum Flow {
  state = 0,
  start = 1,
  last = 2,
  gaps = 3,
  ack = 8,
  /** When the TCP connection closed. */
  closed = 9,
  /** Numbers the connection; a continuation keeps it. */
  connection = 10,
  forward = 11,
  backward = 41,
  syn = 71,
  ece = 72,
  cwr = 73,
  pauses = 74,
  burstStart = 75,
  active = 76,
  idle = 81,
  firstPayload = 86,
  firstFlags = 87,
  icmpType = 88,
  icmpCode = 89,
  /** How long the connection had lasted when this flow continued it. */
  earlierTime = 90,
  /** The acknowledgement number that would prove that the initiator got the SYN+ACK. */
  proof = 91,
  /** The rest is filled in when the flow ends. */
  endReason = 92,
  sourcePort = 93,
  destinationPort = 94,
  protocol = 95,
  /** Eight 32-bit words, as in `Packet.addresses`. */
  addresses = 96,
}
export const FLOW_FIELDS = 100;

/** Bits of `Flow.state`. */
export enum State {
  /** Forward is the opposite of the direction that the index holds. */
  flipped = 1,
  /** Every packet counts as forward. */
  oneSided = 2,
  /** Its row is written; it is kept so that a continuation has the same endpoints. */
  reported = 4,
  oneFin = 8,
  bothFins = 16,
  closed = 32,
  awaitingProof = 64,
  proved = 128,
}

export const END_REASONS = ["fin", "reset", "timeout", "replaced", "evicted", "end-of-input", "logged"] as const;
export enum EndReason {
  fin = 0,
  reset = 1,
  timeout = 2,
  replaced = 3,
  evicted = 4,
  endOfInput = 5,
  /** It came as a flow record. */
  logged = 6,
}

/** Runs from a flow's first packet. */
export const FLOW_TIMEOUT = 120 * SECOND;

/** Records side by side. `words` views the same memory, for the addresses. */
export class FlowRecords {
  readonly words: Int32Array;

  constructor(readonly fields: Float64Array) {
    this.words = new Int32Array(fields.buffer);
  }

  static ofSize(flows: number): FlowRecords {
    return new FlowRecords(new Float64Array(flows * FLOW_FIELDS));
  }
}

/** A loop, since `set` needs a view for each record and is slow into shared memory. */
export function copyRecord(from: FlowRecords, at: number, to: FlowRecords, toAt: number): void {
  const { fields: source } = from;
  const { fields: target } = to;
  for (let field = 0; field < Flow.addresses; field++) target[toAt + field] = source[at + field];
  // As doubles, some addresses would be NaNs, whose bits need not survive a copy.
  for (let word = 0; word < 2 * ADDRESS_WORDS; word++)
    to.words[addressesAt(toAt) + word] = from.words[addressesAt(at) + word];
}

/** Where a record's addresses start in `FlowRecords.words`. */
export function addressesAt(at: number): number {
  return 2 * (at + Flow.addresses);
}

export function packetCount(fields: Float64Array, at: number): number {
  return fields[at + Flow.gaps + Stat.count] + 1;
}

/** Updates the spread by Youngs and Cramer's rule, which stays accurate for large values that hardly differ. */
export function addValue(fields: Float64Array, stat: number, value: number): void {
  const before = fields[stat + Stat.count];
  if (before === 0) {
    fields[stat + Stat.min] = fields[stat + Stat.max] = value;
  } else {
    const distance = before * value - fields[stat + Stat.sum];
    fields[stat + Stat.spread] += (distance * distance) / (before * (before + 1));
    if (value < fields[stat + Stat.min]) fields[stat + Stat.min] = value;
    if (value > fields[stat + Stat.max]) fields[stat + Stat.max] = value;
  }
  fields[stat + Stat.count] = before + 1;
  fields[stat + Stat.sum] += value;
}
