import { Network } from "../core/address.ts";
import type { Message } from "../input/messages/message.ts";
import { THIS_SERVER } from "../input/messages/message.ts";
import { DESTINATION } from "../input/packets/packet.ts";
import type { EndedConversation } from "../traffic/conversations/ended-conversation.ts";
import type { Incident } from "./incident.ts";

/** The networks that Weir protects. They label and filter what is reported, and all traffic is judged whatever they are. */
export class Home {
  constructor(private readonly networks: readonly Network[] = []) {}

  /** With no networks, every host is at home. So is a server whose own log is read. */
  holds(host: Network): boolean {
    const { networks } = this;
    return networks.length === 0 || networks.some((network) => network.overlaps(host)) || isThisServer(host);
  }

  holdsServerOf(observation: EndedConversation | Message): boolean {
    if (this.networks.length === 0) return true;
    if (observation.type !== "conversation") return this.holds(Network.parse(observation.ends.server));
    return this.holds(new Network(observation.addresses.subarray(DESTINATION), 128));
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
