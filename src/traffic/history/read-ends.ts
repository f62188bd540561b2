import { ADDRESS_WORDS } from "../../core/address.ts";
import { readAddressText } from "../../core/read-address.ts";
import type { Ends } from "../../input/messages/message.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";

const last = { client: "", server: "", hasClient: false, hasServer: false };
const lastWords = new Int32Array(2 * ADDRESS_WORDS);

/**
 * Puts the client's and the server's address in `words`; false if either is none. Histories and detectors ask about
 * each message in turn, so a text is read only when it differs from the last.
 */
export function readEnds({ client, server }: Pick<Ends, "client" | "server">, words: Int32Array): boolean {
  if (client !== last.client) last.hasClient = readAddressText(client, lastWords, SOURCE);
  if (server !== last.server) last.hasServer = readAddressText(server, lastWords, DESTINATION);
  last.client = client;
  last.server = server;
  for (let word = 0; word < 2 * ADDRESS_WORDS; word++) words[word] = lastWords[word];
  return last.hasClient && last.hasServer;
}
