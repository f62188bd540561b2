import { Network } from "../../core/address.ts";
import type { Finding } from "../../incidents/finding.ts";
import type { Ends } from "../../input/messages/message.ts";

export type Contact = Pick<Ends, "client" | "server" | "serverPort" | "protocol">;

/** The part of a finding that says who is affected, and through which server. Such a finding counts no packets. */
export function affectedHost({ client, server, serverPort, protocol }: Contact, events: number) {
  return {
    target: Network.parse(server),
    targetPort: serverPort || undefined,
    protocol,
    events,
    conversations: 0,
    packets: 0,
    bytes: 0,
    sources: [{ address: client, weight: events, takesPart: true, provedHandshake: false }],
    sourceCount: 1,
  } satisfies Partial<Finding>;
}
