import { Network } from "../core/address.ts";
import type { Message } from "../input/messages/message.ts";
import { THIS_SERVER } from "../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../input/packets/packet.ts";
import type { EndedConversation } from "../traffic/conversations/ended-conversation.ts";
import type { Incident } from "./incident.ts";

/** Which ends of a conversation are at home. */
export const HOME_SIDES = ["both", "server", "client"] as const;
export type HomeSide = (typeof HOME_SIDES)[number];

/** The networks that Weir protects. They label and filter what is reported, and all traffic is judged whatever they are. */
export class Home {
  constructor(private readonly networks: readonly Network[] = []) {}

  /** With no networks, every host is at home. So is a server whose own log is read. */
  holds(host: Network): boolean {
    const { networks } = this;
    return networks.length === 0 || networks.some((network) => network.overlaps(host)) || isThisServer(host);
  }

  /** Undefined if neither end is at home. */
  sideOf(observation: EndedConversation | Message): HomeSide | undefined {
    if (this.networks.length === 0) return "both";
    const [client, server] = (
      observation.type === "conversation"
        ? [SOURCE, DESTINATION].map((at) => new Network(observation.addresses.subarray(at), 128))
        : [observation.ends.client, observation.ends.server].map(Network.parse)
    ).map((host) => this.holds(host));
    return client ? (server ? "both" : "client") : server ? "server" : undefined;
  }

  label(incident: Incident): Incident {
    if (this.networks.length === 0) return incident;
    const [from, to] = [incident.sources[0].address, incident.target].map((host) => this.holds(Network.parse(host)));
    return { ...incident, direction: to ? (from ? "internal" : "inbound") : from ? "outbound" : "external" };
  }
}

/** The target of what a server's own log tells. It is the same host as any other that the same source attacks then. */
export function isThisServer(host: Network): boolean {
  return host.words[3] === 0 && `${host}` === THIS_SERVER;
}
