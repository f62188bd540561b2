/** The values that Weir takes from a NetFlow v9 or IPFIX record: places in an array. */
export enum Field {
  bytes,
  packets,
  reverseBytes,
  reversePackets,
  /** Since the flow began, in the order of the four above. */
  totalBytes,
  totalPackets,
  reverseTotalBytes,
  reverseTotalPackets,
  /** What left the exporter; to some makers, the other direction. */
  postBytes,
  postPackets,
  frameBytes,
  initiatorPayload,
  responderPayload,
  initiatorPackets,
  responderPackets,
  tcpFlags,
  reverseTcpFlags,
  protocol,
  sourcePort,
  destinationPort,
  icmpTypeAndCode,
  icmpType,
  sourceIpv4,
  destinationIpv4,
  /** These two hold where the address is. */
  sourceIpv6,
  destinationIpv6,
  firstUptime,
  lastUptime,
  startSeconds,
  endSeconds,
  startMilliseconds,
  endMilliseconds,
  startNtp,
  endNtp,
  startAgo,
  endAgo,
  durationMilliseconds,
  bootMilliseconds,
  reverseFirstUptime,
  reverseStartMilliseconds,
  flowId,
  firewallEvent,
  natEvent,
  biflowDirection,
  /** 1 if the flow was observed on its way out. */
  egress,
  inputInterface,
  outputInterface,
  sampler,
  samplingInterval,
  samplingTaken,
  samplingSkipped,
  samplingPopulation,
  samplingProbability,
  count,
}

/** By the numbers of IANA's IPFIX information elements, which extend those of NetFlow v9. */
const ELEMENTS: Partial<Record<keyof typeof Field, number[]>> = {
  bytes: [1],
  packets: [2],
  totalBytes: [85],
  totalPackets: [86],
  postBytes: [23],
  postPackets: [24],
  frameBytes: [352],
  initiatorPayload: [231],
  responderPayload: [232],
  initiatorPackets: [298],
  responderPackets: [299],
  tcpFlags: [6],
  protocol: [4],
  sourcePort: [7, 180, 182],
  destinationPort: [11, 181, 183],
  icmpTypeAndCode: [32, 139],
  icmpType: [176, 178],
  sourceIpv4: [8],
  destinationIpv4: [12],
  sourceIpv6: [27],
  destinationIpv6: [28],
  firstUptime: [22],
  lastUptime: [21],
  startSeconds: [150],
  endSeconds: [151],
  startMilliseconds: [152],
  endMilliseconds: [153, 323],
  startNtp: [154, 156],
  endNtp: [155, 157],
  startAgo: [158],
  endAgo: [159],
  durationMilliseconds: [161],
  bootMilliseconds: [160],
  flowId: [148],
  // The second is the ASA's before version 8.4.5.
  firewallEvent: [233, 40_005],
  natEvent: [230],
  biflowDirection: [239],
  egress: [61],
  inputInterface: [10],
  outputInterface: [14],
  sampler: [48, 302],
  samplingInterval: [34, 50],
  samplingTaken: [305, 307, 309],
  samplingSkipped: [306, 308],
  samplingPopulation: [310],
  samplingProbability: [311],
};
const FIELDS = new Map(
  Object.entries(ELEMENTS).flatMap(([name, elements]) =>
    elements.map((element) => [element, Field[name as keyof typeof Field]] as const),
  ),
);
/** RFC 5103 gives the reverse direction's elements this enterprise number. */
const REVERSE_ENTERPRISE = 29_305;
const REVERSE_FIELDS = new Map([
  [1, Field.reverseBytes],
  [2, Field.reversePackets],
  [6, Field.reverseTcpFlags],
  [22, Field.reverseFirstUptime],
  [85, Field.reverseTotalBytes],
  [86, Field.reverseTotalPackets],
  [152, Field.reverseStartMilliseconds],
]);
const VARIABLE_LENGTH = 0xffff;
const IPV6_BYTES = 16;

export function fieldOf(element: number, enterprise: number): Field | undefined {
  if (enterprise === 0) return FIELDS.get(element);
  return enterprise === REVERSE_ENTERPRISE ? REVERSE_FIELDS.get(element) : undefined;
}

/** An absent field's value is NaN. */
export const isGiven = (value: number): boolean => !Number.isNaN(value);

function readFloat(view: DataView, at: number, length: number): number {
  return length === 8 ? view.getFloat64(at) : length === 4 ? view.getFloat32(at) : Number.NaN;
}

function readValue(view: DataView, at: number, length: number, field: Field): number {
  if (field === Field.samplingProbability) return readFloat(view, at, length);
  if (length === IPV6_BYTES) return at;
  if (length === 8) return view.getUint32(at) * 2 ** 32 + view.getUint32(at + 4);
  let value = 0;
  for (let byte = 0; byte < length; byte++) value = 256 * value + view.getUint8(at + byte);
  return value;
}

/** Fields that lie at fixed distances from each other. Those of the usual lengths are read in loops without branches. */
class FixedRun {
  /** Pairs of a `Field` and its distance from the run's start, by length. */
  private readonly fours: number[] = [];
  private readonly twos: number[] = [];
  private readonly ones: number[] = [];
  private readonly others: { field: Field; offset: number; length: number }[] = [];

  add(field: Field, offset: number, length: number): void {
    const usual = length === 4 ? this.fours : length === 2 ? this.twos : length === 1 ? this.ones : undefined;
    if (usual && field !== Field.samplingProbability) usual.push(field, offset);
    else this.others.push({ field, offset, length });
  }

  read(view: DataView, start: number, values: Float64Array): void {
    const { fours, twos, ones, others } = this;
    for (let at = 0; at < fours.length; at += 2) values[fours[at]] = view.getUint32(start + fours[at + 1]);
    for (let at = 0; at < twos.length; at += 2) values[twos[at]] = view.getUint16(start + twos[at + 1]);
    for (let at = 0; at < ones.length; at += 2) values[ones[at]] = view.getUint8(start + ones[at + 1]);
    for (let at = 0; at < others.length; at++) {
      const { field, offset, length } = others[at];
      values[field] = readValue(view, start + offset, length, field);
    }
  }
}

/** Where the field at `at`, which states its own length, ends. Beyond `end` if it overruns that. */
function skipVariable(view: DataView, at: number, end: number): number {
  const length = at < end ? view.getUint8(at) : 0;
  if (length < 255) return at + 1 + length;
  return at + 3 + (at + 3 > end ? 0 : view.getUint16(at + 1));
}

/** The layout of one kind of record. */
export class Template {
  /** The size of the smallest record. */
  leastBytes = 0;
  /** The size of each run. A field of variable length, which Weir never needs, stands before each but the first. */
  private readonly runBytes = [0];
  /** Only those with a field that is used, since an exporter may announce millions of others. */
  private readonly runs: (FixedRun | undefined)[] = [];
  private readonly taken = new Set<Field>();

  /** Options records tell of the exporter, not of a flow. */
  constructor(readonly isOptions: boolean) {}

  has(field: Field): boolean {
    return this.taken.has(field);
  }

  /** Of a repeated field, as a tunnel's inner header gives, the first is used. */
  add(field: Field | undefined, length: number): void {
    const { runBytes, runs, taken } = this;
    const isIpv6 = field === Field.sourceIpv6 || field === Field.destinationIpv6;
    const fits = isIpv6 ? length === IPV6_BYTES : length >= 1 && length <= 8;
    this.leastBytes += length === VARIABLE_LENGTH ? 1 : length;
    const run = runBytes.length - 1;
    if (field !== undefined && fits && !taken.has(field)) {
      taken.add(field);
      runs[run] ??= new FixedRun();
      runs[run].add(field, runBytes[run], length);
    }
    if (length === VARIABLE_LENGTH) runBytes.push(0);
    else runBytes[run] += length;
  }

  /** Writes the record's fields into `values` and returns where the next starts, or -1 if it overruns `end`. */
  read(view: DataView, start: number, end: number, values: Float64Array): number {
    const { runBytes, runs } = this;
    let at = start;
    for (let run = 0; run < runBytes.length; run++) {
      if (run > 0) at = skipVariable(view, at, end);
      if (at + runBytes[run] > end) return -1;
      runs[run]?.read(view, at, values);
      at += runBytes[run];
    }
    return at;
  }
}
