import { type Ends, THIS_SERVER } from "../messages/message.ts";
import { Protocol } from "../packets/packet.ts";

/** The server completed a handshake before it logged anything. */
export function loggedEnds(client: string, clientPort: number, serverPort: number, server = THIS_SERVER): Ends {
  return { client, clientPort, server, serverPort, protocol: Protocol.tcp, proved: true, logged: true };
}
