import { MESSAGE_TYPES } from "../../../src/input/messages/message.ts";
import { CaptureParser } from "../../../src/input/packets/capture-parser.ts";
import { Conversations } from "../../../src/traffic/conversations/conversations.ts";
import { MessageRefiner } from "../../../src/traffic/messages/refiner.ts";
import { HostWindows } from "../../../src/traffic/windows/host-windows.ts";
import { be16, ethernet, ip, pcap, START, tcp, udp } from "../../input/frames.ts";

export const [CLIENT, SERVER] = ["192.0.2.1", "198.51.100.2"];
/** No protocol's own, since content must tell. */
export const PORT = 999;

/** Joins text, as one byte a character, and arrays of bytes. */
export const raw = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));
export const be32 = (value) => be16(value >>> 16, value & 0xffff);
export const base64 = (text) => raw(text).toString("base64");

// A dialogue is a list of writes.
export const client = (...parts) => ({ isClient: true, data: raw(...parts), wait: 0.001 });
export const server = (...parts) => ({ isClient: false, data: raw(...parts), wait: 0.001 });
export const after = (seconds, write) => ({ ...write, wait: seconds });

/** The segments of a TCP connection. `cut` gives the ranges of a write's bytes, in the order in which they are seen. */
export function segments(writes, { cut = ({ data }) => [[0, data.length]], opens = true, closes = true } = {}) {
  // Both sides' numbers wrap round.
  const next = [0x7ffffff0, 0xffffffe0];
  const list = [];
  let time = 0;
  const add = (isClient, flags, data = raw(), offset = 0) => {
    const [sequence, acknowledgement] = [next[+isClient] + offset, next[+!isClient]];
    list.push({ isClient, flags, data, time, sequence, acknowledgement });
  };
  const signal = (isClient, flags) => {
    add(isClient, flags);
    next[+isClient] += flags === "A" ? 0 : 1;
  };
  if (opens)
    for (const [isClient, flags] of [
      [true, "S"],
      [false, "SA"],
      [true, "A"],
    ])
      signal(isClient, flags);
  writes.forEach((write, index) => {
    const { isClient, data, wait } = write;
    time += Math.round(wait * 1e6);
    for (const [from, to] of cut(write, index))
      add(isClient, to === data.length ? "PA" : "A", data.subarray(from, to), from);
    next[+isClient] += data.length;
  });
  if (closes) for (const isClient of [true, false]) signal(isClient, "FA");
  return list;
}

export function datagrams(writes) {
  let time = 0;
  return writes.map(({ isClient, data, wait }) => {
    time += Math.round(wait * 1e6);
    return { isClient, data, time };
  });
}

/** Segments or datagrams as the timed frames that `pcap` takes. */
export function frames(list, { from = CLIENT, to = SERVER, fromPort = 40_000, toPort = PORT, start = 0 } = {}) {
  return list.map(({ isClient, flags, data, time, sequence, acknowledgement }) => {
    const [hosts, ports] = isClient
      ? [
          [from, to],
          [fromPort, toPort],
        ]
      : [
          [to, from],
          [toPort, fromPort],
        ];
    const carried = flags ? raw(tcp(...ports, flags, { sequence, acknowledgement }), data) : udp(...ports, data);
    return [start + time, ethernet(ip(...hosts, flags ? 6 : 17, carried))];
  });
}

/** The bytes of a frame before a segment's payload. */
export const HEADERS = 66;
const windows = new HostWindows({ onWindows: () => {} });

/** What the analyzers make of a capture. `seen` is the second of the capture in which a message was emitted. */
export function analyseCapture(file, { needs = MESSAGE_TYPES, limits } = {}) {
  const [messages, services] = [[], []];
  let now = START;
  const refiner = new MessageRefiner(needs, (message) =>
    messages.push(Object.assign(message, { seen: (now - START) / 1e6 })),
  );
  const conversations = new Conversations(windows, 4096, {
    onEnded: ({ service }) => services.push(service),
    analysis: {
      wanted: needs.includes("login") ? [...needs, "http"] : needs,
      limits,
      onMessage: (message) => refiner.add(message),
    },
  });
  let tick = START;
  new CaptureParser((packet) => {
    for (; tick + 500_000 <= packet.time; tick += 500_000) {
      now = tick + 500_000;
      conversations.advanceTo(now);
      refiner.advanceTo(now);
    }
    now = packet.time;
    conversations.addPacket(packet);
  }).push(file);
  now = Number.POSITIVE_INFINITY;
  conversations.finish();
  refiner.advanceTo(now);
  return { messages, services, counters: conversations.analysis.counters };
}

export const analyse = (timed, { snapLength, ...options } = {}) => analyseCapture(pcap(timed, { snapLength }), options);

/** A frame of some other conversation, which lets time pass. */
export const later = (seconds) => frames([{ isClient: true, data: raw("?"), time: seconds * 1e6 }], { fromPort: 7 });

/** A message in a line. */
export function brief(message) {
  const { type, service, user, outcome, method, uri, status, body, query, queryType, result, answers } = message;
  if (type === "login") return `${service} ${user || "-"} ${outcome} ${method}`;
  if (type === "http") return `${method} ${uri} ${status} ${body}`.trim();
  return type === "tls" ? `tls ${message.serverName}` : `${query} ${queryType} ${result} ${answers}`.trim();
}

export const briefs = (timed, options) => analyse(timed, options).messages.map(brief);
