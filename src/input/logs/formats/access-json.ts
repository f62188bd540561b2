import { HttpRequest, lowerCased } from "../../messages/message.ts";
import { addressIn } from "../address-texts.ts";
import type { JsonFormat } from "../log-format.ts";
import { logTime } from "../log-times.ts";
import { loggedEnds } from "../logged-ends.ts";
import { bytesOf, type Members } from "../members.ts";
import { portIn } from "../values.ts";
import { loggedText, splitRequestLine } from "./access-log.ts";

/** Each site names its own members. These are nginx's variables, then the names in common recipes, best first. */
const NAMES = {
  client: ["remote_addr", "remote_ip", "remoteIP", "remoteAddr", "client_ip", "clientip", "clientIP", "client", "ip"],
  clientPort: ["remote_port"],
  server: ["server_addr"],
  serverPort: ["server_port", "port"],
  time: ["msec", "time_iso8601", "time_local", "@timestamp", "timestamp", "time", "ts", "date"],
  method: ["request_method", "method", "verb"],
  uri: ["request_uri", "request", "url", "uri", "path"],
  query: ["args", "query_string", "query"],
  status: ["status", "status_code", "response"],
  size: ["body_bytes_sent", "bytes_sent", "bytes", "size"],
  host: ["http_host", "host", "server_name", "vhost"],
  user: ["remote_user", "user"],
  agent: ["http_user_agent", "user_agent", "userAgent", "agent"],
  referrer: ["http_referer", "http_referrer", "referer", "referrer"],
  forwardedFor: ["http_x_forwarded_for", "x_forwarded_for", "forwarded_for", "xff"],
  body: ["request_body"],
};

const hasOneOf = (entry: Members, names: readonly string[]): boolean => names.some((name) => name in entry);

function memberText(entry: Members, names: readonly string[]): string {
  for (const name of names) {
    const value = entry[name];
    if (value !== undefined) return typeof value === "number" ? `${value}` : loggedText(bytesOf(value));
  }
  return "";
}

export const ACCESS_JSON: JsonFormat = {
  gives: ["http"],
  isServerLog: true,
  advice: "each entry needs the client's address as remote_addr, and a time as time_iso8601",
  claims: (entry) => hasOneOf(entry, NAMES.client) && hasOneOf(entry, NAMES.status) && hasOneOf(entry, NAMES.uri),
  open: () => ({
    read(entry, outlet) {
      const value = (field: keyof typeof NAMES): string => memberText(entry, NAMES[field]);
      const port = (field: keyof typeof NAMES): number => portIn(Number(value(field)));
      const client = addressIn(value("client"));
      if (!client) return outlet.reject();
      const ends = loggedEnds(client, port("clientPort"), port("serverPort"), addressIn(value("server")));
      const request = new HttpRequest(logTime(value("time").replace(/^\[|\]$/g, "")), ends);
      Object.assign(request, splitRequestLine(value("uri")));
      request.method ||= value("method") || (/^[A-Z]+(?= )/.exec(memberText(entry, ["request"]))?.[0] ?? "");
      if (!request.uri.includes("?") && value("query") !== "") request.uri += value("query").replace(/^\??/, "?");
      request.status = port("status");
      request.responseBytes = Number(value("size")) || 0;
      request.host = lowerCased(value("host"));
      for (const field of ["user", "agent", "referrer", "forwardedFor", "body"] as const) request[field] = value(field);
      return outlet.send(request);
    },
  }),
};
