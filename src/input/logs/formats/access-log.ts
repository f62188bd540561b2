import { HttpRequest, lowerCased } from "../../messages/message.ts";
import { addressIn } from "../address-texts.ts";
import { KnownValues } from "../known-values.ts";
import type { Line } from "../line.ts";
import type { TextFormat } from "../log-format.ts";
import { logTime } from "../log-times.ts";
import { loggedEnds } from "../logged-ends.ts";
import { portIn, unescaped } from "../values.ts";
import { AccessFields, Part } from "./access-fields.ts";

const [SPACE, DASH] = Buffer.from(" -");
/** Apache can put it before the client's address. */
const VIRTUAL_HOST = /^"?([^\s"]+):(\d{1,5}) (?=[\da-f]*[.:][\da-f.:]+ )/i;
const METHOD = /^[A-Z][A-Z_-]{0,30} /;
const PROTOCOL_VERSION = / HTTP\/[\d.]+$/;

export const loggedText = (text: string): string => (text === "-" || text === '""' ? "" : unescaped(text));

/** Whatever else a client sent in place of a request line becomes the target. */
export function splitRequestLine(line: string): Pick<HttpRequest, "method" | "uri"> {
  const start = METHOD.test(line) ? line.indexOf(" ") + 1 : 0;
  const end = PROTOCOL_VERSION.test(line) ? line.lastIndexOf(" ") : -1;
  return {
    method: start === 0 ? "" : line.slice(0, start - 1),
    uri: line.slice(start, end >= start ? end : undefined),
  };
}

function virtualHostOf(line: Line): RegExpExecArray | null {
  const second = line.find(SPACE, SPACE, line.start) + 1;
  // Without one, the second word is nearly always a dash.
  if (line.byte(second) === DASH) return null;
  return VIRTUAL_HOST.exec(line.text(line.start, Math.min(line.end, line.find(SPACE, SPACE, second) + 1)));
}

const fields = new AccessFields();
const clients = new KnownValues(1 << 12, 47, addressIn);
const times = new KnownValues(1 << 4, 40, logTime);
const requestLines = new KnownValues(1 << 12, 255, (text) => splitRequestLine(loggedText(text)));
const texts = new KnownValues(1 << 12, 255, loggedText);

const partOf = <Value>(line: Line, part: Part, known: KnownValues<Value>): Value =>
  known.of(line, fields.starts[part], fields.ends[part]);
const numberOf = (line: Line, part: Part): number => Math.max(0, line.number(fields.starts[part], fields.ends[part]));

export const ACCESS_LOG: TextFormat = {
  gives: ["http"],
  isServerLog: true,
  advice: "write the common or combined format, with the client's address first and HostnameLookups off",
  open: () => (line, outlet) => {
    const virtual = virtualHostOf(line);
    if (!fields.cut(line, line.start + (virtual?.[0].length ?? 0))) return undefined;
    const client = partOf(line, Part.address, clients);
    // nginx writes this for a client on a Unix socket.
    if (!client) return partOf(line, Part.address, texts) === "unix:" ? outlet.passOver() : outlet.reject();
    const ends = loggedEnds(client, 0, virtual ? portIn(Number(virtual[2])) : 0);
    const request = new HttpRequest(partOf(line, Part.time, times), ends);
    const { method, uri } = partOf(line, Part.request, requestLines);
    request.method = method;
    request.uri = uri;
    if (virtual) request.host = lowerCased(virtual[1]);
    request.user = partOf(line, Part.user, texts);
    request.status = numberOf(line, Part.status);
    request.responseBytes = numberOf(line, Part.size);
    request.referrer = partOf(line, Part.referrer, texts);
    request.agent = partOf(line, Part.agent, texts);
    request.forwardedFor = partOf(line, Part.forwardedFor, texts);
    return outlet.send(request);
  },
};
