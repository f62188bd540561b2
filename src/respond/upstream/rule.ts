import * as v from "valibot";
import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { scaled } from "../../core/format-count.ts";
import { kindOf } from "../../detectors/list.ts";
import { listOf, Port, Range, Whole } from "../../incidents/fields.ts";
import type { Incident, Shape } from "../../incidents/incident.ts";
import { Protocol, protocolName, TcpFlag } from "../../input/packets/packet.ts";

const Ports = v.optional(listOf(Port, 100, 1));

/** Other programs write to the store, and these values become a command's arguments. */
export const UpstreamRule = v.variant("type", [
  v.object({ type: v.literal("blackhole"), destination: Range }),
  v.object({
    type: v.literal("flowspec"),
    destination: Range,
    protocol: v.pipe(Whole, v.maxValue(255)),
    sourcePorts: Ports,
    destinationPorts: Ports,
    exceptDestinationPorts: Ports,
    /** Of SYN and ACK, exactly these are set. */
    tcpFlags: v.optional(Whole),
    /** It is about the fragments after the first, which carry no ports. */
    laterFragments: v.optional(v.boolean()),
    /** What the router lets through; 0 discards all. */
    bitsPerSecond: Whole,
  }),
]);
export type UpstreamRule = Shape<typeof UpstreamRule>;

/** The traffic that a rule is about, in words. Two rules with the same words are one route. */
export function describeTraffic(rule: UpstreamRule): string {
  if (rule.type === "blackhole") return `all traffic to ${rule.destination}`;
  const { protocol, sourcePorts, destinationPorts, exceptDestinationPorts: except, tcpFlags = 0 } = rule;
  const flags = [tcpFlags & TcpFlag.syn && "SYN", tcpFlags & TcpFlag.ack && "ACK"].filter(Boolean).join("-");
  return [
    protocolName(protocol),
    flags,
    rule.laterFragments && "fragments",
    sourcePorts && `from port ${sourcePorts.join(", ")}`,
    `to ${rule.destination}`,
    destinationPorts && `port ${destinationPorts.join(", ")}`,
    except && `except port ${except.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeRule(rule: UpstreamRule): string {
  const traffic = describeTraffic(rule);
  if (rule.type === "blackhole") return `Blackhole: discard ${traffic}`;
  const { bitsPerSecond } = rule;
  return `FlowSpec: ${bitsPerSecond ? `hold ${traffic} to ${scaled(bitsPerSecond, " ")}bit/s` : `discard ${traffic}`}`;
}

/** A router keeps no state, so only reflected datagrams are discarded; any other rule matches real clients too, and limits. */
export function flowspecFor(incident: Incident, limit: number): UpstreamRule[] {
  const match = kindOf(incident.kind)?.match?.(incident);
  if (!match) throw new InputError(`FlowSpec cannot tell ${incident.kind} from ordinary traffic; block its sources`);
  const { destination, protocol, sourcePorts, destinationPorts, exceptDestinationPorts, tcpFlags } = match;
  const isReflected = protocol === Protocol.udp && sourcePorts !== undefined && !match.perSource;
  const common = {
    type: "flowspec",
    destination,
    protocol,
    bitsPerSecond: isReflected ? 0 : Math.round(limit),
  } as const;
  return [
    { ...common, sourcePorts, destinationPorts, exceptDestinationPorts, tcpFlags },
    ...(match.fragments && (sourcePorts ?? destinationPorts) ? [{ ...common, laterFragments: true }] : []),
  ];
}

/** Why the rule may not be announced. */
export function objectionTo(rule: UpstreamRule, home: readonly string[]): string | undefined {
  const destination = Network.parse(rule.destination);
  if (!home.some((range) => Network.parse(range).covers(destination))) {
    return `${rule.destination} is not within the home networks`;
  }
  if (rule.type === "blackhole" && destination.prefixBits < 128)
    return `a blackhole is for one address, not ${rule.destination}`;
  return undefined;
}
