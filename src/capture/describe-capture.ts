import { formatAddress, isIpv4 } from "../core/address.ts";
import { mix32 } from "../core/random.ts";
import type { RunOptions } from "../core/run-options.ts";
import { DESTINATION, Fragment, type Packet, protocolName, SOURCE } from "./packet.ts";
import { readPackets } from "./read-packets.ts";
import type { CaptureSummary } from "./summary.ts";

export interface CaptureDescription extends CaptureSummary {
  seconds: number;
  ipv6Packets: number;
  fragments: number;
  /** Packets whose payload the snap length cut. */
  cutPackets: number;
  /** Packets earlier than the one before them. */
  outOfOrder: number;
  protocols: { protocol: string; packets: number; bytes: number }[];
  /** The busiest addresses. Each count is a lower bound, and exact unless there are thousands of addresses. */
  sources: AddressCount[];
  destinations: AddressCount[];
}

export interface AddressCount {
  address: string;
  packets: number;
}

const LISTED_ADDRESSES = 5;
const SLOTS = 1 << 16;
const PROBES = 4;
const WORDS = DESTINATION - SOURCE;

/** Finds the busiest addresses in fixed memory: a newcomer with no free slot wears down the weakest holder. */
class BusiestAddresses {
  private readonly addresses = new Int32Array(SLOTS * WORDS);
  private readonly counts = new Float64Array(SLOTS);

  add(words: Int32Array, at: number): void {
    const { addresses, counts } = this;
    const first = mix32(mix32(mix32(mix32(words[at]) ^ words[at + 1]) ^ words[at + 2]) ^ words[at + 3]);
    let weakest = first & (SLOTS - 1);
    for (let probe = 0; probe < PROBES; probe++) {
      const slot = (first + probe) & (SLOTS - 1);
      let word = 0;
      while (word < WORDS && addresses[slot * WORDS + word] === words[at + word]) word++;
      if (word === WORDS) {
        counts[slot]++;
        return;
      }
      if (counts[slot] < counts[weakest]) weakest = slot;
    }
    if (--counts[weakest] > 0) return;
    counts[weakest] = 1;
    for (let word = 0; word < WORDS; word++) addresses[weakest * WORDS + word] = words[at + word];
  }

  list(): AddressCount[] {
    const { addresses, counts } = this;
    return [...counts.keys()]
      .filter((slot) => counts[slot] > 0)
      .sort((a, b) => counts[b] - counts[a])
      .slice(0, LISTED_ADDRESSES)
      .map((slot) => ({ address: formatAddress(addresses, slot * WORDS), packets: counts[slot] }));
  }
}

/** What a capture holds: its span, protocols and busiest hosts, and what could not be read. */
export async function describeCapture(
  inputs: readonly string[],
  options: RunOptions = {},
): Promise<CaptureDescription> {
  const [sources, destinations] = [new BusiestAddresses(), new BusiestAddresses()];
  const [packets, bytes] = [new Float64Array(256), new Float64Array(256)];
  const counts = { ipv6Packets: 0, fragments: 0, cutPackets: 0, outOfOrder: 0 };
  const previous = { time: 0 };
  const count = (packet: Packet): void => {
    packets[packet.protocol]++;
    bytes[packet.protocol] += packet.ipLength;
    sources.add(packet.addresses, SOURCE);
    destinations.add(packet.addresses, DESTINATION);
    if (!isIpv4(packet.addresses)) counts.ipv6Packets++;
    if (packet.fragment !== Fragment.none) counts.fragments++;
    if (packet.payloadCaptured < packet.payloadLength) counts.cutPackets++;
    if (packet.time < previous.time) counts.outOfOrder++;
    previous.time = packet.time;
  };
  const summary = await readPackets(inputs, count, options);
  return {
    ...summary,
    seconds: ((summary.end ?? 0) - (summary.start ?? 0)) / 1e6,
    ...counts,
    protocols: [...packets.keys()]
      .filter((protocol) => packets[protocol] > 0)
      .sort((a, b) => packets[b] - packets[a])
      .map((protocol) => ({ protocol: protocolName(protocol), packets: packets[protocol], bytes: bytes[protocol] })),
    sources: sources.list(),
    destinations: destinations.list(),
  };
}
