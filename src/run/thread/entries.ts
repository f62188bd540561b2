import { type DnsLookup, type Ends, HttpRequest, type TlsHello } from "../../input/messages/message.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import type { CoveringRange, TopKeys } from "../../traffic/windows/sketches.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { Channel } from "./ring.ts";

/** What the reading thread sends. Cloning is slow, so the common observations are written field by field. */
export enum Entry {
  conversation,
  http,
  dns,
  tls,
  /** Any other message. */
  cloned,
  window,
  /** The windows since the last such entry closed together. */
  closed,
  tick,
  second,
  notice,
  status,
}

/** With even its optional fields, so that the compiler finds one that was forgotten. */
type Whole<Record> = { [Field in keyof Required<Record>]: Record[Field] };

const NO_ENDS: Ends = { client: "", clientPort: 0, server: "", serverPort: 0, protocol: 0, proved: false };
/** What the reading end passes in place of a message. */
export const BLANK = {
  http: new HttpRequest(0, NO_ENDS),
  dns: { type: "dns", time: 0, ends: NO_ENDS, query: "", queryType: 0, result: 0, answers: [] } as DnsLookup,
  tls: { type: "tls", time: 0, ends: NO_ENDS, serverName: "" } as TlsHello,
};

const flag = (channel: Channel, value?: boolean): boolean => channel.integer(value ? 1 : 0) !== 0;

function carryEnds(channel: Channel, ends: Ends): Whole<Ends> {
  return {
    client: channel.recurring(ends.client),
    clientPort: channel.integer(ends.clientPort),
    server: channel.recurring(ends.server),
    serverPort: channel.integer(ends.serverPort),
    protocol: channel.integer(ends.protocol),
    proved: flag(channel, ends.proved),
    logged: flag(channel, ends.logged) || undefined,
    proxy: channel.recurring(ends.proxy ?? "") || undefined,
  };
}

export function carryRequest(channel: Channel, request: HttpRequest): Whole<HttpRequest> {
  return {
    type: "http",
    time: channel.number(request.time),
    ends: carryEnds(channel, request.ends),
    method: channel.recurring(request.method),
    host: channel.recurring(request.host),
    uri: channel.recurring(request.uri),
    agent: channel.recurring(request.agent),
    referrer: channel.recurring(request.referrer),
    forwardedFor: channel.text(request.forwardedFor),
    headers: channel.text(request.headers),
    body: channel.text(request.body),
    requestBytes: channel.number(request.requestBytes),
    responseBytes: channel.number(request.responseBytes),
    status: channel.integer(request.status),
    location: channel.text(request.location),
    page: channel.text(request.page),
    user: channel.text(request.user),
    concealed: channel.texts(request.concealed),
    digest: undefined,
  };
}

export function carryLookup(channel: Channel, lookup: DnsLookup): Whole<DnsLookup> {
  return {
    type: "dns",
    time: channel.number(lookup.time),
    ends: carryEnds(channel, lookup.ends),
    query: channel.recurring(lookup.query),
    queryType: channel.integer(lookup.queryType),
    result: channel.integer(lookup.result),
    answers: channel.texts(lookup.answers),
    unasked: flag(channel, lookup.unasked) || undefined,
  };
}

export function carryHello(channel: Channel, hello: TlsHello): Whole<TlsHello> {
  return {
    type: "tls",
    time: channel.number(hello.time),
    ends: carryEnds(channel, hello.ends),
    serverName: channel.recurring(hello.serverName),
  };
}

/** In place, like `carryWindow`. */
export function carryConversation(channel: Channel, ended: EndedConversation): EndedConversation {
  channel.words(ended.addresses);
  ended.protocol = channel.integer(ended.protocol);
  ended.sourcePort = channel.integer(ended.sourcePort);
  ended.destinationPort = channel.integer(ended.destinationPort);
  ended.start = channel.number(ended.start);
  ended.end = channel.number(ended.end);
  ended.opens = flag(channel, ended.opens);
  ended.sentPackets = channel.number(ended.sentPackets);
  ended.replyPackets = channel.number(ended.replyPackets);
  ended.sentBytes = channel.number(ended.sentBytes);
  ended.replyBytes = channel.number(ended.replyBytes);
  ended.sentIpBytes = channel.number(ended.sentIpBytes);
  ended.answered = flag(channel, ended.answered);
  ended.refused = flag(channel, ended.refused);
  ended.established = flag(channel, ended.established);
  ended.proved = flag(channel, ended.proved);
  ended.closed = flag(channel, ended.closed);
  ended.fromRecords = flag(channel, ended.fromRecords);
  ended.service = channel.recurring(ended.service);
  return ended;
}

function carryTop(channel: Channel, { keys, weights, bounds }: TopKeys): void {
  channel.words(keys);
  channel.numbers(weights);
  channel.numbers(bounds);
}

function carryRange(channel: Channel, range: CoveringRange): void {
  channel.words(range.words);
  range.prefixBits = channel.integer(range.prefixBits);
}

export function carryWindow(channel: Channel, window: WindowSummary): WindowSummary {
  window.view = channel.integer(window.view);
  window.length = channel.integer(window.length);
  window.start = channel.number(window.start);
  window.firstTime = channel.number(window.firstTime);
  window.lastTime = channel.number(window.lastTime);
  window.loadOverUsual = channel.number(window.loadOverUsual);
  window.usualShare = channel.number(window.usualShare);
  channel.words(window.key);
  channel.numbers(window.totals);
  channel.words(window.topPeerAddresses);
  for (const { words } of [window.peers, window.sourcePorts, window.targetPorts]) channel.words(words);
  for (const top of [window.topPeers, window.topSourcePorts, window.topTargetPorts]) carryTop(channel, top);
  for (const range of [window.sources, window.probed]) carryRange(channel, range);
  return window;
}
