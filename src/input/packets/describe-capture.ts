import { isIpv4 } from "../../core/address.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { SECOND } from "../../core/time.ts";
import { readPackets } from "../read-packets.ts";
import { type AddressCount, BusiestAddresses } from "./busiest-addresses.ts";
import { DESTINATION, Fragment, type Packet, protocolName, SOURCE } from "./packet.ts";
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
    seconds: ((summary.end ?? 0) - (summary.start ?? 0)) / SECOND,
    ...counts,
    protocols: [...packets.keys()]
      .filter((protocol) => packets[protocol] > 0)
      .sort((a, b) => packets[b] - packets[a])
      .map((protocol) => ({ protocol: protocolName(protocol), packets: packets[protocol], bytes: bytes[protocol] })),
    sources: sources.list(),
    destinations: destinations.list(),
  };
}
