import { put } from "../rig/sandbox.ts";
import { type HttpLoad, httpFlood } from "../stories/flooding.ts";

export const packages = ["siege"];

function siege({ url, connections, keepAlive }: HttpLoad): string {
  const settings = put(
    "/srv/siegerc",
    `protocol = HTTP/1.1\nconnection = ${keepAlive ? "keep-alive" : "close"}\nparser = false`,
  );
  return `mkdir -p .siege; siege -R ${settings} -qb -t 1M -c ${Math.min(connections, 255)} ${url}`;
}

export const scenarios = [
  httpFlood(false, { runs: 3, ipv4Only: true }, siege),
  httpFlood(true, { runs: 2, ipv4Only: true }, siege),
];
