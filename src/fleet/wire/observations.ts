import * as v from "valibot";
import { Amount, listOf, Name, Port, Range, Sentence, Time, Whole } from "../../incidents/fields.ts";
import { HttpRequest, type Login } from "../../input/messages/message.ts";
import { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { pageOf } from "../../traffic/history/use-history.ts";
import type { Observation } from "../../traffic/observation.ts";
import { Digest } from "./digest.ts";
import { parseJson } from "./envelope.ts";

/** What sensors send besides windows. */
export type SentObservation = EndedConversation | Login | HttpRequest;

export function isSent(observation: Observation): observation is SentObservation {
  return observation.type === "conversation" || observation.type === "login" || observation.type === "http";
}

export const OBSERVATIONS_PER_PART = 400;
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
});

const Request = v.pipe(
  v.object({ type: v.literal("http"), time: Time, ends: Ends, uri: Sentence, status: Whole, digest: Digest }),
  v.transform(({ time, ends, ...rest }) => Object.assign(new HttpRequest(time, ends), rest)),
);

const Part = listOf(v.variant("type", [Conversation, SentLogin, Request]), OBSERVATIONS_PER_PART);

/** Of a request, only its status, its digest and a hash of its path leave the sensor. */
export function encodeObservation(observation: SentObservation): string {
  const { type } = observation;
  if (type === "http") {
    const { time, ends, status, digest } = observation;
    return JSON.stringify({ type, time, ends, status, digest, uri: `${pageOf(observation)}` });
  }
  if (type === "login") return JSON.stringify({ ...observation, user: observation.user.slice(0, 64) });
  return JSON.stringify({ ...observation, addresses: [...observation.addresses] });
}

export const observationPart = (encoded: readonly string[]): Uint8Array => Buffer.from(`[${encoded}]`);
export const holdsObservations = (part: Uint8Array): boolean => part[0] === FIRST_BYTE;
export const decodeObservations = (part: Uint8Array): SentObservation[] => parseJson(Part, part);
