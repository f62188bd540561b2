import type { Content } from "../../content.ts";
import { type Ends, HttpRequest, lowerCased, type Message, NO_FINGERPRINT } from "../../messages/message.ts";
import { Protocol } from "../../packets/packet.ts";
import { addressIn } from "../address-texts.ts";
import type { JsonFormat } from "../log-format.ts";
import { bytesOf, type Members, membersOf, numberOf, textOf } from "../members.ts";
import { parseTime, portIn, protocolNumber, unescaped, usualProtocol } from "../values.ts";
import { EveLookups } from "./eve-dns.ts";
import { readEveFlow } from "./eve-flow.ts";

const DNS_PORTS = [53, 5353, 5355];

type EventReader = (part: Members, time: number, ends: Ends) => Message | undefined;

function endsOf(event: Members): Ends | undefined {
  const [source, destination] = [addressIn(textOf(event.src_ip)), addressIn(textOf(event.dest_ip))];
  const protocol = protocolNumber(textOf(event.proto) || usualProtocol(textOf(event.event_type)));
  if (!source || !destination || protocol === undefined) return undefined;
  const [from, to] = [portIn(numberOf(event.src_port)), portIn(numberOf(event.dest_port))];
  // Before version 5, an answer is logged in the direction of its packet.
  const reversed = event.event_type === "dns" && DNS_PORTS.includes(from) && !DNS_PORTS.includes(to);
  // Suricata parses a stream only after its handshake.
  const proved = protocol === Protocol.tcp;
  return reversed
    ? { client: destination, clientPort: to, server: source, serverPort: from, protocol, proved }
    : { client: source, clientPort: from, server: destination, serverPort: to, protocol, proved };
}

const readHttp: EventReader = (http, time, ends) => {
  const request = new HttpRequest(time, ends);
  const text = (value: unknown): string => unescaped(bytesOf(value));
  request.method = text(http.http_method);
  request.host = lowerCased(text(http.hostname)) + (http.http_port === undefined ? "" : `:${numberOf(http.http_port)}`);
  request.uri = text(http.url);
  request.agent = text(http.http_user_agent);
  request.referrer = text(http.http_refer);
  request.forwardedFor = text(http.xff);
  request.location = text(http.redirect);
  request.status = portIn(Number(http.status));
  request.responseBytes = numberOf(http.length);
  return request.uri === "" ? undefined : request;
};

const readTls: EventReader = (tls, time, ends) => ({
  type: "tls",
  time,
  ends,
  serverName: lowerCased(bytesOf(tls.sni)),
});

/** Suricata logs the greetings alone. */
const readSsh: EventReader = (ssh, time, ends) =>
  ssh.client === undefined
    ? undefined
    : {
        type: "login",
        time,
        ends,
        service: "ssh",
        user: "",
        outcome: "not-visible",
        method: "unknown",
        fingerprint: NO_FINGERPRINT,
      };

/** Suricata's EVE. `netflow` events are left out, since they tell the traffic of `flow` events again. */
export const EVE: JsonFormat = {
  gives: ["flows", "dns", "tls", "http", "login"],
  advice: "each event needs a valid time, addresses and proto: use eve.json as Suricata writes it",
  claims: (entry) => typeof entry.event_type === "string",
  open(outlet) {
    const lookups = new EveLookups((lookup) => outlet.send(lookup));
    const readers = new Map<string, EventReader>([
      ["dns", (dns, time, ends) => lookups.read(dns, time, ends)],
      ["http", readHttp],
      ["tls", readTls],
      ["ssh", readSsh],
    ]);
    const read = (event: Members): boolean => {
      const type = textOf(event.event_type);
      if (outlet.wants("flows")) outlet.begin("Suricata");
      if (type === "flow" && outlet.wants("flows")) return readEveFlow(event, outlet);
      const reader = readers.get(type);
      if (!reader || !outlet.wants(type === "ssh" ? "login" : (type as Content))) return outlet.passOver();
      const ends = endsOf(event);
      if (!ends) return outlet.reject();
      const message = reader(membersOf(event[type]), parseTime(textOf(event.timestamp)), ends);
      return message ? outlet.send(message) : outlet.passOver();
    };
    return { read, end: () => lookups.flush() };
  },
};
