import { type Ends, HttpRequest, lowerCased, THIS_SERVER } from "../../messages/message.ts";
import { Protocol } from "../../packets/packet.ts";
import { addressIn } from "../address-texts.ts";
import type { TextFormat } from "../log-format.ts";
import { logTime } from "../log-times.ts";
import { portIn, unescaped } from "../values.ts";

const QUOTED = String.raw`"([^"\\]*(?:\\.[^"\\]*)*)"`;
/**
 * Common and combined, with Apache's virtual host before and nginx's forwarded-for after. The address comes before all
 * that a client can write. Its user name may hold spaces and brackets but no quote, so the time is the one before the first.
 */
const LINE = new RegExp(
  String.raw`^"?([^\s"]+) \S+ ((?:[^"\\]|\\.)*?|"") \[([^\]"]{10,40})\] ${QUOTED} (\d{3}|-) (\d+|-)` +
    `(?: ${QUOTED} ${QUOTED}(?: ${QUOTED})?)?`,
);
const VIRTUAL_HOST = /^"?([^\s"]+):(\d{1,5}) (?=[\da-f]*[.:][\da-f.:]+ )/i;
const METHOD = /^[A-Z][A-Z_-]{0,30} /;
const PROTOCOL_VERSION = / HTTP\/[\d.]+$/;

/** The server completed a handshake before it logged anything. */
export function loggedEnds(client: string, clientPort: number, serverPort: number, server = THIS_SERVER): Ends {
  return { client, clientPort, server, serverPort, protocol: Protocol.tcp, proved: true, logged: true };
}

export const loggedText = (text = ""): string => (text === "-" || text === '""' ? "" : unescaped(text));

/** Whatever else a client sent in place of a request line becomes the target. */
export function takeRequestLine(request: HttpRequest, line: string): void {
  const start = METHOD.test(line) ? line.indexOf(" ") + 1 : 0;
  const end = PROTOCOL_VERSION.test(line) ? line.lastIndexOf(" ") : -1;
  request.method = start === 0 ? "" : line.slice(0, start - 1);
  request.uri = line.slice(start, end >= start ? end : undefined);
}

export const ACCESS_LOG: TextFormat = {
  gives: ["http"],
  isServerLog: true,
  advice: "write the common or combined format, with the client's address first and HostnameLookups off",
  open: () => (line, outlet) => {
    const virtual = VIRTUAL_HOST.exec(line);
    const match = LINE.exec(virtual ? line.slice(virtual[0].length) : line);
    if (!match) return undefined;
    // An array pattern would step through an iterator, which is slow.
    const {
      1: address,
      2: user,
      3: time,
      4: requestLine,
      5: status,
      6: size,
      7: referrer,
      8: agent,
      9: forwardedFor,
    } = match;
    const client = addressIn(address);
    // nginx writes this for a client on a Unix socket.
    if (!client) return address === "unix:" ? outlet.passOver() : outlet.reject();
    const request = new HttpRequest(logTime(time), loggedEnds(client, 0, virtual ? portIn(Number(virtual[2])) : 0));
    takeRequestLine(request, loggedText(requestLine));
    if (virtual) request.host = lowerCased(virtual[1]);
    request.user = loggedText(user);
    request.status = Number(status) || 0;
    request.responseBytes = Number(size) || 0;
    request.referrer = loggedText(referrer);
    request.agent = loggedText(agent);
    request.forwardedFor = loggedText(forwardedFor);
    return outlet.send(request);
  },
};
