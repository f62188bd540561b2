import { isIP } from "node:net";
import { networkInterfaces } from "node:os";
import { InputError } from "../../core/errors.ts";
import { TcpFlag } from "../../input/packets/packet.ts";
import type { UpstreamRule } from "./rule.ts";
import { DEFAULT_COMMUNITIES, parseAs, parsePeer, type UpstreamSettings } from "./settings.ts";

const FAMILIES = ["ipv4-unicast", "ipv6-unicast", "ipv4-flowspec", "ipv6-flowspec"];
/** If this host dies, the router drops its rules after the hold time. */
const TIMERS = { "hold-time": 30, "keepalive-interval": 10, "connect-retry": 5 };

/** For a route of another IP version than the session's, whose own address a router would refuse. */
const DISCARD_NEXT_HOPS = { 4: "192.0.2.1", 6: "100::1" };

function ownAddress(): string {
  const own = Object.values(networkInterfaces()).flat();
  const address = own.find((one) => one?.family === "IPv4" && !one.internal)?.address;
  if (address) return address;
  throw new InputError("this host has no IPv4 address to be known by in BGP; set --bgp-router-id");
}

/** It listens on no port, takes no route from any peer, and offers no graceful restart, which would keep rules alive. */
export function gobgpConfiguration(settings: UpstreamSettings): object {
  const { bgpPeer = [], bgpAs, bgpPeerAs = bgpAs, bgpRouterId, bgpPassword = "" } = settings;
  if (bgpPeer.length === 0 || bgpAs === undefined || bgpPeerAs === undefined) {
    throw new InputError("--upstream needs a router to tell; set --bgp-peer, --bgp-as and --bgp-peer-as");
  }
  const onlyOwn = {
    conditions: { "bgp-conditions": { "route-type": "local" } },
    actions: { "route-disposition": "accept-route" },
  };
  return {
    global: {
      config: { as: parseAs(bgpAs), "router-id": bgpRouterId ?? ownAddress(), port: -1 },
      "apply-policy": { config: { "import-policy-list": ["own"], "default-import-policy": "reject-route" } },
    },
    "policy-definitions": [{ name: "own", statements: [onlyOwn] }],
    neighbors: bgpPeer.map(parsePeer).map(({ address, port }) => ({
      config: { "neighbor-address": address, "peer-as": parseAs(bgpPeerAs), "auth-password": bgpPassword },
      transport: { config: { "remote-port": port } },
      "ebgp-multihop": { config: { enabled: true, "multihop-ttl": 255 } },
      timers: { config: TIMERS },
      "afi-safis": FAMILIES.map((name) => ({ config: { "afi-safi-name": name } })),
    })),
  };
}

/** The arguments of `gobgp` that announce or withdraw a rule. */
export function gobgpArguments(verb: "add" | "del", rule: UpstreamRule, settings: UpstreamSettings): string[] {
  const version = rule.destination.includes(":") ? 6 : 4;
  const prefix = rule.destination.includes("/") ? rule.destination : `${rule.destination}/${version === 6 ? 128 : 32}`;
  if (rule.type === "blackhole") {
    const hasOwn = settings.bgpPeer?.every((peer) => isIP(parsePeer(peer).address) === version);
    const named = settings.bgpNextHop?.find((address) => isIP(address) === version);
    const nextHop = named ?? (hasOwn ? undefined : DISCARD_NEXT_HOPS[version]);
    const communities = settings.bgpCommunity?.length ? settings.bgpCommunity : DEFAULT_COMMUNITIES;
    const attributes = ["origin", "igp", "community", communities.join(","), ...(nextHop ? ["nexthop", nextHop] : [])];
    return ["global", "rib", "-a", `ipv${version}`, verb, prefix, ...attributes];
  }
  const { protocol, sourcePorts, destinationPorts, exceptDestinationPorts: except, tcpFlags, bitsPerSecond } = rule;
  const anyOf = (field: string, ports?: readonly number[]): string[] =>
    ports ? [field, ...ports.map((port) => `==${port}`)] : [];
  const flag = (bit: TcpFlag, letter: string): string => `${(tcpFlags ?? 0) & bit ? "=" : "!="}${letter}`;
  return [
    ...[
      "global",
      "rib",
      "-a",
      `ipv${version}-flowspec`,
      verb,
      "match",
      "destination",
      prefix,
      "protocol",
      `==${protocol}`,
    ],
    ...anyOf("source-port", sourcePorts),
    ...anyOf("destination-port", destinationPorts),
    ...(except && !destinationPorts ? ["destination-port", except.map((port) => `!=${port}`).join("&")] : []),
    ...(tcpFlags ? ["tcp-flags", `${flag(TcpFlag.syn, "S")}&${flag(TcpFlag.ack, "A")}`] : []),
    ...(rule.laterFragments ? ["fragment", "=is-fragment"] : []),
    // FlowSpec's rate is in bytes.
    ...["then", ...(bitsPerSecond > 0 ? ["rate-limit", `${Math.ceil(bitsPerSecond / 8)}`] : ["discard"])],
  ];
}
