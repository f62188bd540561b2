import { Protocol } from "weir-ids";
import { Dice } from "./dice.ts";

/** Four bytes for IPv4, sixteen for IPv6. */
export type Host = Uint8Array;

export interface Endpoint {
  readonly host: Host;
  readonly port: number;
}

export interface SentPacket {
  /** Seconds from the start of the scene. */
  readonly time: number;
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly protocol: number;
  /** The payload's size, and how it starts. */
  readonly size: number;
  readonly text?: string;
  /** TCP flags, or the ICMP type. */
  readonly flags: number;
  readonly sequence?: number;
  readonly acknowledgement?: number;
  readonly fragment?: { readonly id: number; readonly offset: number; readonly more: boolean };
  /** The packet that an ICMP error is about. */
  readonly quoted?: SentPacket;
}

const LARGEST_DATAGRAM = 1448;
const IcmpType = { echo: [8, 128], echoReply: [0, 129], unreachable: [3, 1], timeExceeded: [11, 3] } as const;

export interface SceneOptions {
  ipv6?: boolean;
  seconds?: number;
  /** Traffic stops arriving once about this many packets exist, so fast scenes are short. */
  budget?: number;
  /** Seconds by which every packet is late. */
  delay?: number;
  /** How many hosts a flood is spread over; a power of two. */
  spread?: number;
}

/** A stretch of made-up traffic under construction, with the seeded choices that shape it. It is only ever a file. */
export class Scene extends Dice {
  readonly packets: SentPacket[] = [];
  readonly ipv6: boolean;
  readonly seconds: number;
  readonly spread: number;
  private readonly budget: number;
  private readonly delay: number;

  constructor(
    seed: number,
    { ipv6 = false, seconds = 120, budget = 10_000, delay = 0, spread = 1 }: SceneOptions = {},
  ) {
    super(seed);
    this.ipv6 = ipv6;
    this.seconds = seconds;
    this.budget = budget;
    this.delay = delay;
    this.spread = spread;
  }

  /** Like `scale`, but leaning towards the low end, where attacks are hard to tell from ordinary traffic. */
  attackRate(low: number, high: number): number {
    return low * (high / low) ** (this.random.float() ** 1.7);
  }

  /** A whole number near `typical`; `spread` is the standard deviation of its logarithm. */
  around(typical: number, spread: number): number {
    return Math.max(1, Math.round(typical * Math.exp(spread * this.random.normal())));
  }

  host(): Host {
    const host = new Uint8Array(this.ipv6 ? 16 : 4);
    for (let at = 0; at < host.length; at++) host[at] = this.random.int32();
    if (this.ipv6) host.set([0x20, 0x01, 0x0d, 0xb8]);
    else host[0] = 11 + this.random.below(110);
    return host;
  }

  hosts(count: number): Host[] {
    return Array.from({ length: count }, () => this.host());
  }

  /** A client's end of a new conversation. */
  client(host: Host): Endpoint {
    return { host, port: 32_768 + this.random.below(28_000) };
  }

  get full(): boolean {
    return this.packets.length >= this.budget;
  }

  /** Random arrival times at `rate` a second, or evenly spaced ones if `steady`, until the time or the budget ends. */
  *arrivals(rate: number, { from = 0, to = this.seconds, steady = false } = {}): Generator<number> {
    for (let time = from; time < to && !this.full; ) {
      yield time;
      time += (steady ? this.between(0.95, 1.05) : -Math.log(1 - this.random.float())) / rate;
    }
  }

  tcp(time: number, from: Endpoint, to: Endpoint, flags: number, size = 0): SentPacket {
    const [sequence, acknowledgement] = [this.random.int32(), this.random.int32()];
    return this.send({ time, from, to, protocol: Protocol.tcp, flags, size, sequence, acknowledgement });
  }

  /** A datagram too large for one packet goes out in fragments. */
  udp(time: number, from: Endpoint, to: Endpoint, size: number): SentPacket {
    const whole = { time, from, to, protocol: Protocol.udp, flags: 0, size };
    if (size <= LARGEST_DATAGRAM) return this.send(whole);
    const id = this.random.below(65_536);
    for (let offset = 0; offset < size; offset += LARGEST_DATAGRAM) {
      const fragment = { id, offset: offset && offset + 8, more: offset + LARGEST_DATAGRAM < size };
      this.send({ ...whole, size: Math.min(LARGEST_DATAGRAM, size - offset), fragment });
    }
    return whole;
  }

  icmp(time: number, from: Host, to: Host, type: keyof typeof IcmpType, size: number, quoted?: SentPacket): void {
    const protocol = this.ipv6 ? Protocol.icmpv6 : Protocol.icmp;
    const flags = IcmpType[type][Number(this.ipv6)];
    this.send({ time, from: { host: from, port: 0 }, to: { host: to, port: 0 }, protocol, flags, size, quoted });
  }

  /** The ICMP error with which a closed UDP port answers. */
  refuse(packet: SentPacket, delay: number): void {
    this.icmp(packet.time + delay, packet.to.host, packet.from.host, "unreachable", this.ipv6 ? 48 : 28, packet);
  }

  send(packet: SentPacket): SentPacket {
    // Giving every packet one shape keeps the code that reads them fast.
    const { time, from, to, protocol, size, text, flags, sequence, acknowledgement, fragment, quoted } = packet;
    const sent = {
      time: time + this.delay,
      from,
      to,
      protocol,
      size,
      text,
      flags,
      sequence,
      acknowledgement,
      fragment,
      quoted,
    };
    this.packets.push(sent);
    return packet;
  }
}

/** The host `offset` places after `base`. */
export function neighbour(base: Host, offset: number): Host {
  const host = base.slice();
  const view = new DataView(host.buffer);
  view.setUint32(host.length - 4, view.getUint32(host.length - 4) + offset);
  return host;
}

/** The host at `offset` in the network of `size` addresses that holds `host`. */
export function member(host: Host, size: number, offset: number): Host {
  return neighbour(host, offset - ((256 * (host.at(-2) ?? 0) + (host.at(-1) ?? 0)) % size));
}
