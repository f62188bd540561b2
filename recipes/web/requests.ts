import type { JudgedRow, Observation } from "weir-ids";
import { type Feed, runDetector } from "../detector/incidents.ts";

type Request = Extract<Observation, { type: "http" }>;
/** What a sample states of a request. */
export type Asked = Partial<Omit<Request, "type" | "time" | "ends">> & { uri: string; client?: string };

const START = Date.UTC(2026, 0, 1) * 1000;
/** In microseconds. A row's time tells which request it came from. */
const GAP = 1000;
const OWN_FIELDS = { host: "host", "user-agent": "agent", referer: "referrer", "x-forwarded-for": "forwardedFor" };

function requestOf({ client = "198.51.100.7", ...asked }: Asked, time: number): Request {
  return {
    type: "http",
    time,
    ends: { client, clientPort: 40_000, server: "192.0.2.10", serverPort: 80, protocol: 6, proved: true },
    ...{ method: asked.body ? "POST" : "GET", host: "shop.example", agent: "", referrer: "", forwardedFor: "" },
    ...{ headers: "", body: "", location: "", page: "", user: "", concealed: [] },
    ...{ requestBytes: asked.body?.length ?? 0, responseBytes: 0, status: 200 },
    ...asked,
  };
}

/** A request as it was sent, one character to a byte. */
export function parseRequest(raw: string): Asked {
  const [, head = raw, body = ""] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(raw) ?? [];
  const [first, ...lines] = head.split(/\r?\n/);
  const [, method, uri] = /^(\S*) ?(.*?)(?: HTTP\/\S+)?$/s.exec(first) ?? [];
  const asked = { method, uri, body: body.slice(0, 4096), headers: "" };
  for (const line of lines) {
    const [, name = "", value] = /^([^:]*): ?(.*)$/s.exec(line) ?? [];
    const field = OWN_FIELDS[name.toLowerCase() as keyof typeof OWN_FIELDS];
    Object.assign(asked, field ? { [field]: value } : { headers: `${asked.headers}${line}\n` });
  }
  return asked;
}

export function requestFeed(requests: readonly Asked[], gap = GAP): Feed {
  return (detector) => {
    const sink = detector.openRecords();
    for (const [at, asked] of requests.entries()) sink.addMessage(requestOf(asked, START + at * gap));
    Array.from(sink.finishing());
  };
}

/** For each request, the rows that it gives the model of this profile. */
export async function rowsByRequest(profile: string, requests: readonly Asked[]): Promise<JudgedRow["features"][][]> {
  const rows = requests.map((): JudgedRow["features"][] => []);
  const onRow = (row: JudgedRow) => row.profile === profile && rows[(row.time - START) / GAP].push(row.features);
  await runDetector(requestFeed(requests), { onRow });
  return rows;
}

/** Text as the bytes of its UTF-8. */
export const bytesOf = (text: string): string => Buffer.from(text).toString("latin1");

/** A request with this value in its query, escaped as a browser would. */
export function askedWith(value: string): Asked {
  return {
    uri: `/find?q=${value.replace(/[^\w.-]/g, (byte) => `%${byte.charCodeAt(0).toString(16).padStart(2, "0")}`)}`,
  };
}
