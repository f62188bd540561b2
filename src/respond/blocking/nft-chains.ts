import type { NetworkStack } from "./network-stack.ts";
import { FAMILIES, familyOf, isLocal, keyExpressionOf, maskedField, type Shape } from "./nft-sets.ts";

export interface Chain {
  readonly name: string;
  readonly hook?: string;
  readonly rules: readonly string[];
}

/** The table without its blocks. */
export interface Layout {
  readonly sets: ReadonlyMap<string, Shape>;
  /** The sets that packets fill, each as its name and definition. */
  readonly dynamicSets: readonly string[];
  /** Those that others go to come first. */
  readonly chains: readonly Chain[];
}

export type Stack = Pick<NetworkStack, "tracks" | "firstClientPort">;

/** After connection tracking, if the host has it, and ahead of address translation. */
const PRIORITY = -190;
const DYNAMIC = "flags dynamic, timeout; size 65535;";
/** Without these the host could not find a blocked neighbour. */
const NEIGHBOURS = "icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept";

/**
 * Resets the server's end of an open connection, wherever the server is. The client's next segment goes on with a wrong
 * sequence number, so the server takes none of it and answers with the right one, and that answer is rejected. Nothing
 * is sent to the source, which may be forged.
 */
function resetRules({ tracks }: Stack) {
  // Address translation may change the server's port, but then tracking vouches for the connection.
  const [inward, outward] = [
    ["tcp sport", ...(tracks ? [] : ["tcp dport"])].join(" . "),
    ["tcp dport", ...(tracks ? [] : ["tcp sport"])].join(" . "),
  ];
  const ports = tracks ? "inet_service" : "inet_service . inet_service";
  return {
    dynamicSets: FAMILIES.map(
      ({ version, type }) => `closing${version} { type ${type} . ${ports}; timeout 5s; ${DYNAMIC} }`,
    ),
    enter: `${tracks ? "ct state established " : ""}tcp flags & syn == 0 limit rate 500/second burst 10000 packets jump close`,
    close: [
      "tcp flags & rst == rst accept",
      ...FAMILIES.map(
        ({ header, version }) => `update @closing${version} { ${header} saddr . ${inward} } tcp sequence set 0 accept`,
      ),
    ],
    reject: FAMILIES.map(
      ({ header, version }) => `${header} daddr . ${outward} @closing${version} reject with tcp reset`,
    ),
  };
}

/**
 * Lets in the replies to the host's own traffic. Asking for a connection's direction would turn tracking on for the whole
 * host, and a busy server can fill that table, so where nothing else tracks they are told by their ports.
 */
function replyRules({ tracks, firstClientPort }: Stack, hosts: readonly [string, Shape][]) {
  if (tracks) return { dynamicSets: [], tracked: ["ct direction reply accept"], untracked: [], recording: [] };
  const ownPorts = `${firstClientPort}-65535`;
  return {
    dynamicSets: FAMILIES.map(
      ({ version, type }) => `asked${version} { type ${type} . inet_service . inet_service; timeout 2m; ${DYNAMIC} }`,
    ),
    tracked: [],
    untracked: [
      `tcp flags & (syn | ack) != syn tcp dport ${ownPorts} accept`,
      ...FAMILIES.map(({ header, version }) => `${header} saddr . udp sport . udp dport @asked${version} accept`),
      "icmp type { echo-reply, destination-unreachable } limit rate 100/second accept",
      "icmpv6 type { echo-reply, destination-unreachable } limit rate 100/second accept",
    ],
    recording: hosts.map(([set, { network }]) => {
      const { header, version } = familyOf(network);
      const asked = `@asked${version} { ${header} daddr . udp dport . udp sport }`;
      return `udp sport ${ownPorts} ${maskedField("daddr", network)} @${set} update ${asked}`;
    }),
  };
}

function refuseRules(sets: readonly [string, Shape][], beforeRouting = false): string[] {
  const spare = FAMILIES.map(({ header, version }) => `${header} saddr @spared${version} accept`);
  const refuse = sets.map(([set, shape]) => {
    const place = beforeRouting && isLocal(shape) ? "fib daddr type local " : "";
    return `${keyExpressionOf(shape)} @${set} ${place}counter goto ${shape.service ? "refuse" : "host"}`;
  });
  return refuse.length > 0 ? [...spare, ...refuse] : [];
}

export function layoutFor(sets: ReadonlyMap<string, Shape>, stack: Stack): Layout {
  const hosts = [...sets].filter(([, { service }]) => !service);
  const services = [...sets].filter(([, { service }]) => service);
  const [reset, replies] = [resetRules(stack), replyRules(stack, hosts)];
  const hooked = (name: string, rules: string[]): Chain => ({ name, hook: `${name} priority ${PRIORITY}`, rules });
  const chains = [
    { name: "close", rules: reset.close },
    { name: "refuse", rules: [...replies.tracked, reset.enter, "drop"] },
    { name: "host", rules: [NEIGHBOURS, ...replies.untracked, "goto refuse"] },
    hooked("prerouting", refuseRules([...services, ...hosts], true)),
    // A log, or a capture on a container's bridge, knows a service by its port and address after translation.
    hooked("input", refuseRules(services)),
    hooked("forward", [...reset.reject, ...refuseRules(services.filter(([, { target }]) => target))]),
    hooked("output", reset.reject),
    hooked("postrouting", replies.recording),
  ];
  return {
    sets,
    dynamicSets: [...reset.dynamicSets, ...replies.dynamicSets],
    chains: chains.filter(({ rules }) => rules.length > 0),
  };
}
