import * as v from "valibot";
import { HOME_SIDES, type HomeSide } from "../../incidents/direction.ts";
import { Amount, listOf, Name, Port, Range, Sentence, Time, Whole } from "../../incidents/fields.ts";
import {
  HttpRequest,
  JUDGED_ANSWERS,
  judgedAnswers,
  LONGEST_NAME,
  type Message,
} from "../../input/messages/message.ts";
import { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { pageOf } from "../../traffic/history/use-history.ts";
import { isForProxy, siteIn } from "../../traffic/messages/site.ts";
import type { Observation } from "../../traffic/observation.ts";
import { Digest } from "./digest.ts";
import { parseJson } from "./envelope.ts";

/** What sensors send besides windows. */
export type SentObservation = EndedConversation | Message;

export function isSent(observation: Observation): observation is SentObservation {
  return observation.type !== "windows" && observation.type !== "flow";
}

const OBSERVATIONS_PER_PART = 400;
/** A part ends with the observation that takes it past this many characters. */
const FULL_PART = 200_000;
/** A part of windows starts with their number of totals. */
const FIRST_BYTE = "[".charCodeAt(0);

const Address = v.pipe(Range, v.excludes("/"));
const IpProtocol = v.pipe(Whole, v.maxValue(255));
const Ends = v.object({
  client: Address,
  clientPort: Port,
  server: Address,
  serverPort: Port,
  protocol: IpProtocol,
  proved: v.boolean(),
  logged: v.optional(v.boolean()),
  proxy: v.optional(Address),
});

const Conversation = v.pipe(
  v.object({
    type: v.literal("conversation"),
    addresses: listOf(v.pipe(v.number(), v.integer()), 8, 8),
    protocol: IpProtocol,
    sourcePort: Port,
    destinationPort: Port,
    start: Time,
    end: Time,
    ...v.entriesFromList(["sentPackets", "replyPackets", "sentBytes", "replyBytes", "sentIpBytes"], Amount),
    ...v.entriesFromList(
      ["opens", "answered", "refused", "established", "proved", "closed", "fromRecords"],
      v.boolean(),
    ),
    service: Sentence,
  }),
  v.transform((sent) => Object.assign(new EndedConversation(), sent, { addresses: Int32Array.from(sent.addresses) })),
);

const SentLogin = v.object({
  type: v.literal("login"),
  time: Time,
  ends: Ends,
  service: Name,
  user: Sentence,
  outcome: v.picklist(["succeeded", "failed", "not-visible"]),
  method: v.picklist(["password", "key", "unknown"]),
  fingerprint: v.pipe(v.number(), v.integer()),
  noSuchUser: v.optional(v.boolean()),
  typed: v.optional(v.boolean()),
});

/** One character more than any real name, so that a longer one is still seen to be too long. */
const HostName = v.pipe(v.string(), v.maxLength(LONGEST_NAME + 1));
const cutName = (name: string): string => name.slice(0, LONGEST_NAME + 1);

const Lookup = v.object({
  type: v.literal("dns"),
  time: Time,
  ends: Ends,
  query: HostName,
  queryType: Port,
  result: v.pipe(v.number(), v.finite()),
  answers: listOf(v.pipe(v.string(), v.maxLength(JUDGED_ANSWERS.length)), JUDGED_ANSWERS.count),
  unasked: v.optional(v.boolean()),
});

const Hello = v.object({ type: v.literal("tls"), time: Time, ends: Ends, serverName: HostName });

/** Any request for a proxy is sent as a CONNECT. */
const Site = { host: HostName, method: v.picklist(["", "CONNECT"]) };
const siteOf = (request: HttpRequest) => ({
  host: cutName(siteIn(request)),
  method: isForProxy(request) ? "CONNECT" : "",
});

const Request = v.pipe(
  v.object({ type: v.literal("http"), time: Time, ends: Ends, ...Site, uri: Sentence, status: Whole, digest: Digest }),
  v.transform(({ time, ends, ...rest }) => Object.assign(new HttpRequest(time, ends), rest)),
);

const Part = v.tuple([
  v.picklist(HOME_SIDES),
  listOf(v.variant("type", [Conversation, SentLogin, Request, Lookup, Hello]), OBSERVATIONS_PER_PART),
]);

/** Of a request, only its site, its status, its digest and a hash of its path leave the sensor. */
export function encodeObservation(observation: SentObservation): string {
  const { type } = observation;
  if (type === "http") {
    const { time, ends, status, digest } = observation;
    return JSON.stringify({ type, time, ends, ...siteOf(observation), status, digest, uri: `${pageOf(observation)}` });
  }
  if (type === "dns")
    return JSON.stringify({ ...observation, query: cutName(observation.query), answers: judgedAnswers(observation) });
  if (type === "tls") return JSON.stringify({ ...observation, serverName: cutName(observation.serverName) });
  if (type === "login") return JSON.stringify({ ...observation, user: observation.user.slice(0, 64) });
  return JSON.stringify({ ...observation, addresses: [...observation.addresses] });
}

export function* observationParts(side: HomeSide, encoded: readonly string[]): Generator<Uint8Array> {
  for (let start = 0, end = 0; start < encoded.length; start = end) {
    const last = Math.min(encoded.length, start + OBSERVATIONS_PER_PART);
    for (let length = 0; end < last && length < FULL_PART; end++) length += encoded[end].length;
    yield Buffer.from(`["${side}",[${encoded.slice(start, end)}]]`);
  }
}

export const holdsObservations = (part: Uint8Array): boolean => part[0] === FIRST_BYTE;
export const decodeObservations = (part: Uint8Array): [HomeSide, SentObservation[]] => parseJson(Part, part);
