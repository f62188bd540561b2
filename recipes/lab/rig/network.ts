import { appendFileSync } from "node:fs";
import { Dice } from "../../../generator/dice.ts";
import type { PathConditions } from "../recordings.ts";
import { Host } from "./host.ts";
import { put } from "./sandbox.ts";

/** The server's name in every host. */
export const SERVER = "server.lab.test";

/**
 * A server, a router and clients, each in a namespace. Only the link between the server and the router has delay and loss.
 * Addresses come from ranges that the Internet does not route, and say nothing of a host's role.
 */
export class Network {
  readonly path: PathConditions;
  readonly server: Host;
  readonly router: Host;
  readonly serverAddresses: string[];
  private readonly dice: Dice;
  private readonly prefix: string;
  private readonly clientAddresses = new Set<string>();

  constructor(seed: number, delayed: boolean, ipv4Only = false) {
    const dice = new Dice(seed);
    this.dice = dice;
    this.path = {
      ipVersion: dice.chance(0.17) && !ipv4Only ? 6 : 4,
      roundTripMs: delayed ? dice.whole(5, 150) : 0,
      lossPercent: delayed && dice.chance(0.6) ? Number(dice.between(0.1, 3).toFixed(1)) : 0,
    };
    this.prefix = this.ipv6
      ? `2001:db8:${this.group()}:1::`
      : `${dice.pick(["10.200", "172.20", "198.19"])}.${this.octet()}.`;
    this.router = new Host("router", `${this.prefix}1`);
    this.server = new Host("server", `${this.prefix}${dice.whole(2, 250)}`);
    this.serverAddresses = [this.server.address];
  }

  get ipv6(): boolean {
    return this.path.ipVersion === 6;
  }

  async build(): Promise<void> {
    const { router, server, path } = this;
    const bits = this.ipv6 ? 64 : 24;
    appendFileSync("/etc/hosts", `${server.address} ${SERVER}\n`);
    await router.sh(`${this.settings()} net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1
      ip netns add server; ip netns exec server ${this.settings()}`);
    if (path.roundTripMs === 0) {
      await router.sh("ip link add uplink type veth peer name eth0 netns server");
    } else {
      // Joined by pipes, wirefilter garbles frames in a burst, so it opens the taps itself. It ends when its input does.
      // Real-time priority keeps its delay true on a busy machine.
      const plugs = ["uplink", "eth0"].map((tap) => put(`/run/${tap}.plug`, `tap://${tap}`)).join(":");
      const filter = `chrt --rr 1 wirefilter -v ${plugs} -d ${path.roundTripMs / 2} -l ${path.lossPercent}`;
      await router.serve(`${filter} < <(sleep infinity)`, { ready: "ip link show uplink && ip link show eth0" });
      await router.sh(`for tap in uplink eth0; do ethtool -K $tap tso off gso off gro off; ip link set $tap txqueuelen 10000; done
        ip link set eth0 netns server`);
    }
    await router.sh(`ip link set lo up; ip link set uplink up; ip address add ${router.address}/${bits} dev uplink`);
    await server.sh(`ip link set lo up; ip link set eth0 up; ip address add ${server.address}/${bits} dev eth0
      ip route add default via ${router.address}`);
  }

  /** It shares an IPv4 /16 or an IPv6 /48 with any `neighbour`. */
  async addClient(neighbour?: Host): Promise<Host> {
    const client = new Host(`client${this.clientAddresses.size + 1}`, this.newAddress(neighbour));
    const { name, address } = client;
    const gateway = this.ipv6 ? "fe80::1" : this.router.address;
    const hops = this.path.roundTripMs === 0 ? 0 : this.dice.whole(3, 20);
    await this.router.sh(`ip netns add ${name}
      ip netns exec ${name} ${this.settings()} net.ipv4.ip_default_ttl=${64 - hops}
      ip link add ${name} type veth peer name eth0 netns ${name}
      ip link set ${name} up; ip address add ${gateway}${this.ipv6 ? "/64" : ""} dev ${name}
      ip route add ${address} dev ${name}`);
    await client.sh(`ip link set lo up; ip link set eth0 up; ip address add ${address} dev eth0
      ip route add default via ${gateway} dev eth0 onlink`);
    return client;
  }

  /**
   * Makes the server's link lead to a whole IPv4 subnet, in which about `count` more hosts answer, and gives its range.
   * The capture then also holds what is sent to the absent ones, as a sensor at the subnet's border would see it.
   */
  async populateSubnet(count: number): Promise<string> {
    const { prefix, server, router } = this;
    const drawn = new Set(Array.from({ length: count }, () => `${prefix}${this.octet()}`));
    const added = [...drawn].filter((address) => address !== server.address);
    this.serverAddresses.push(...added);
    await server.sh(added.map((address) => `ip address add ${address}/24 dev eth0`).join("\n"));
    await router.sh(`for half in 0 128; do ip route add ${prefix}$half/25 via ${server.address}; done`);
    return `${prefix}0/24`;
  }

  /** Gives a client a slow line, which is how a tool that has no rate of its own is kept within the capture's size. */
  async limitUplink(client: Host, kilobits: number): Promise<void> {
    await client.sh(`tc qdisc add dev eth0 root tbf rate ${Math.round(kilobits)}kbit burst 32kb latency 500ms`);
  }

  private settings(): string {
    return `sysctl -qw net.ipv6.conf.default.accept_dad=0 net.ipv6.conf.default.disable_ipv6=${this.ipv6 ? 0 : 1}`;
  }

  private newAddress(neighbour?: Host): string {
    const near = neighbour?.address.match(/^(?:\d+\.\d+|\w+:\w+:\w+)/)?.[0];
    const address = this.ipv6
      ? `${near ?? `2001:db8:${this.group()}`}:${this.group()}::${this.group()}`
      : `${near ?? this.dice.pick(["10.201", "100.90", "172.21", "198.18"])}.${this.octet()}.${this.octet()}`;
    if (this.clientAddresses.has(address)) return this.newAddress(neighbour);
    this.clientAddresses.add(address);
    return address;
  }

  private octet(): number {
    return 2 + this.dice.random.below(252);
  }

  private group(): string {
    return (2 + this.dice.random.below(0xfffd)).toString(16);
  }
}
