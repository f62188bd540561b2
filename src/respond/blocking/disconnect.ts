import { networkInterfaces } from "node:os";
import { Network } from "../../core/address.ts";
import type { FirewallEntry, FirewallState } from "./firewall.ts";
import { NetworkStack } from "./network-stack.ts";
import { protectionFinder } from "./protections.ts";
import { type Connection, filterFor, Sockets, type TrackedConnection, trackedConnections } from "./sockets.ts";

/** Returns a function that gives the blocks that hold an address. */
function blockFinder({ blocked, spared }: FirewallState): (address: Network) => FirewallEntry[] {
  const byRange = new Map<string, FirewallEntry[]>();
  const lengths = new Set<number>();
  for (const entry of blocked.values()) {
    const range = entry.block?.address ?? `${entry.network}`;
    byRange.set(range, byRange.get(range)?.concat(entry) ?? [entry]);
    lengths.add(entry.network.prefixBits);
  }
  const protectionOf = protectionFinder(spared.map((network) => ({ network, reason: "" })));
  return (address) =>
    protectionOf(address)
      ? []
      : [...lengths].flatMap((bits) => byRange.get(`${new Network(address.words, bits)}`) ?? []);
}

/** Tells which connections the firewall's rules cut off. */
class BlockedConnections {
  private readonly blocksOn: ReturnType<typeof blockFinder>;
  private readonly own = new Set(Object.values(networkInterfaces()).flatMap((list = []) => list.map((a) => a.address)));
  /** The tracked connections from blocked ranges, as asked for, by the filter of the server's socket. */
  private readonly asked = new Map<string, Connection>();
  /** A server may see another address than the client's own. */
  readonly peers: Network[];

  constructor(state: FirewallState, tracked: readonly TrackedConnection[]) {
    this.blocksOn = blockFinder(state);
    this.peers = Array.from(state.blocked.values(), ({ network }) => network);
    for (const { asked, served } of tracked) {
      if (this.blocksOn(asked.peer.address).length === 0) continue;
      this.asked.set(filterFor(served), asked);
      this.peers.push(served.peer.address);
    }
  }

  covers(socket: Connection, isContainers: boolean): boolean {
    const asked = this.asked.get(filterFor(socket));
    if (!asked) return this.isRefused(socket, !isContainers, true);
    const translated = { peer: asked.peer, local: socket.local };
    return (
      this.isRefused(asked, this.own.has(`${asked.local.address}`), true) ||
      this.isRefused(translated, !isContainers, !isContainers)
    );
  }

  private isRefused({ local, peer }: Connection, toThisHost: boolean, meetsPortRules: boolean): boolean {
    return this.blocksOn(peer.address).some(({ service, target }) => {
      if (!service) return true;
      if (service.protocol !== "tcp" || service.port !== local.port) return false;
      if (target) return target.contains(local.address.words);
      return service.target === undefined ? meetsPortRules : toThisHost;
    });
  }
}

async function closeBlocked(sockets: Sockets, blocked: BlockedConnections, isContainers: boolean): Promise<void> {
  const covered = (await sockets.connections(blocked.peers)).filter((socket) => blocked.covers(socket, isContainers));
  if (covered.length === 0) return;
  // The connections that the host opened itself stay.
  const served = new Set((await sockets.listeners()).flatMap(({ protocol, port }) => (protocol === "tcp" ? port : [])));
  await sockets.close(covered.filter(({ local }) => served.has(local.port)));
}

/**
 * The firewall resets a connection at its client's next packet. An idle one would hold its place in the server until
 * then, so this closes the sockets themselves, on this host and in its containers.
 */
export async function disconnect(state: FirewallState): Promise<void> {
  const stack = new NetworkStack();
  const ranges = Array.from(state.blocked.values(), ({ network }) => network);
  const forwards = ranges.some((range) => stack.forwards(range));
  const faults: unknown[] = [];
  const orNone = (error: unknown): never[] => {
    if (forwards) faults.push(error);
    return [];
  };
  const blocked = new BlockedConnections(state, stack.tracks ? await trackedConnections(ranges).catch(orNone) : []);
  await closeBlocked(new Sockets(), blocked, false);
  for (const container of forwards ? await Sockets.ofContainers().catch(orNone) : []) {
    await closeBlocked(container, blocked, true).catch(orNone);
  }
  if (faults.length > 0) throw faults[0];
}
