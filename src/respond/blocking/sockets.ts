import { readFile } from "node:fs/promises";
import { isIpv4, Network } from "../../core/address.ts";
import { captures, runProgram } from "./run-program.ts";

/** For more ranges than this, listing everything is quicker than asking for each. */
const MOST_ASKED = 8;
const EVERY_RANGE = ["0.0.0.0/0", "::/0"];
/** The kernel takes a filter of limited length. */
const CLOSED_AT_ONCE = 200;
const TRACKED_ENDS = String.raw`src=(\S+) dst=(\S+) sport=(\d+) dport=(\d+)`;
const TRACKED = new RegExp(String.raw`\btcp .*?${TRACKED_ENDS} .*?${TRACKED_ENDS}`, "g");

export interface End {
  readonly address: Network;
  readonly port: number;
}

/** A TCP connection. */
export interface Connection {
  readonly local: End;
  readonly peer: End;
}

export interface Listener extends End {
  readonly protocol: "tcp" | "udp";
  /** Another user's are known only to root. */
  readonly processes: readonly { name: string; id: string }[];
  /** The systemd unit that it belongs to, without its ending. Any user can learn this. */
  readonly unit?: string;
}

const end = (address: string, port: string): End => ({ address: Network.parse(address), port: Number(port) });

/** Reads `192.0.2.1:22`, `[::ffff:192.0.2.1]:22`, `[fe80::1]%eth0:22` or `*:22`. */
function parseEnd(text: string): End {
  const [, address = "", port] = /^\[?([^\]%]+)\]?(?:%\S*)?:(\d+)$/.exec(text) ?? [];
  return end(address === "*" ? "::" : address, port);
}

const formatEnd = ({ address, port }: End): string => `${isIpv4(address.words) ? address : `[${address}]`}:${port}`;

/** As a filter for ss. It holds only text made from numbers. */
export const filterFor = ({ local, peer }: Connection): string => `( src ${formatEnd(local)} dst ${formatEnd(peer)} )`;

function rangesToAsk(ranges: readonly Network[]): string[] | undefined {
  const distinct = new Set<string>();
  for (const range of ranges) if (distinct.add(`${range}`).size > MOST_ASKED) return undefined;
  return [...distinct];
}

/** The sockets of this host, or of the network namespace of another process. */
export class Sockets {
  constructor(private readonly process?: string) {}

  /** The namespaces that are linked to this one, such as containers'. Only root sees them. */
  static async ofContainers(): Promise<Sockets[]> {
    const listing = await runProgram("lsns", ["--type", "net", "--noheadings", "--output", "NETNSID,PID"]);
    return captures(listing, /^ *\d+ +(\d+)$/gm).map((process) => new Sockets(process));
  }

  async listeners({ withOwners = false } = {}): Promise<Listener[]> {
    const lines = await this.ss(withOwners ? "-ltupe" : "-ltu");
    return lines.map((line) => {
      const [protocol, , , , local] = line.split(/\s+/);
      return {
        ...parseEnd(local),
        protocol: protocol === "udp" ? protocol : "tcp",
        processes: [...line.matchAll(/\("(.*?)",pid=(\d+),/g)].map(([, name, id]) => ({ name, id })),
        unit: / cgroup:\S*\/([^/\s]+)\.(?:service|socket)(?!\S)/.exec(line)?.[1],
      };
    });
  }

  /** Those with a peer in `ranges`, and perhaps others. */
  async connections(ranges: readonly Network[]): Promise<Connection[]> {
    const filter = rangesToAsk(ranges)?.map((range) => `dst ${range.includes(":") ? `[${range}]` : range}`);
    const lines = await this.ss(
      "-t",
      "state",
      "connected",
      "exclude",
      "time-wait",
      ...(filter ? [filter.join(" or ")] : []),
    );
    return lines.map((line) => {
      const [, , , local, peer] = line.split(/\s+/);
      return { local: parseEnd(local), peer: parseEnd(peer) };
    });
  }

  /** The program that holds each one gets an error, as it would from a reset. */
  async close(connections: readonly Connection[]): Promise<void> {
    for (let at = 0; at < connections.length; at += CLOSED_AT_ONCE) {
      const filters = connections.slice(at, at + CLOSED_AT_ONCE).map(filterFor);
      await this.ss("-t", "--kill", "state", "connected", filters.join(" or "));
    }
  }

  private async ss(...args: string[]): Promise<string[]> {
    const enter = this.process === undefined ? [] : ["nsenter", "--net", "--target", this.process];
    const [program, ...rest] = [...enter, "ss", "--no-header", "--numeric", ...args];
    return (await runProgram(program, rest)).split("\n").filter(Boolean);
  }
}

/** A tracked connection as its client asked for it, and as its server has it after address translation. */
export interface TrackedConnection {
  readonly asked: Connection;
  readonly served: Connection;
}

/** Some kernels show root the same lines without the program. */
async function listTracked(ranges: readonly string[]): Promise<string> {
  const list = (range: string) => runProgram("conntrack", ["--dump", "--proto", "tcp", "--orig-src", range]);
  try {
    return (await Promise.all(ranges.map(list))).join("");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return readFile("/proc/net/nf_conntrack", "utf8").catch(() => {
      throw new Error("install the conntrack package");
    });
  }
}

/** Those that began in `ranges`, and perhaps others. It includes some that have just ended. */
export async function trackedConnections(ranges: readonly Network[]): Promise<TrackedConnection[]> {
  const listing = await listTracked(rangesToAsk(ranges) ?? EVERY_RANGE);
  return [...listing.matchAll(TRACKED)].map(([, from, to, fromPort, toPort, server, client, port, clientPort]) => ({
    asked: { peer: end(from, fromPort), local: end(to, toPort) },
    served: { peer: end(client, clientPort), local: end(server, port) },
  }));
}
