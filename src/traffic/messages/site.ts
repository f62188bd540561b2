import type { HttpRequest, TlsHello } from "../../input/messages/message.ts";

const WHOLE_URL = /^https?:\/\//i;
/** Longer than any name with a port, so that no time goes on a crafted one. */
const LONGEST_HOST = 300;

export const isForProxy = ({ method, uri }: HttpRequest): boolean => method === "CONNECT" || WHOLE_URL.test(uri);

/** The name or address that a client asked for, without a port. */
export function siteIn(message: TlsHello | HttpRequest): string {
  if (message.type === "tls") return message.serverName;
  const host = message.host || (message.method === "CONNECT" ? message.uri : "");
  return host.slice(0, LONGEST_HOST).replace(/\.?(?::\d+)?$/, "");
}
