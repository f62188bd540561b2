import { type HttpLoad, httpFlood } from "../stories/flooding.ts";

export const packages = ["wrk"];

const wrk = ({ url, connections, keepAlive }: HttpLoad): string =>
  `wrk -t 1 -d 60 -c ${connections} ${keepAlive ? "" : "-H 'Connection: close'"} ${url}`;

export const scenarios = [httpFlood(false, { runs: 3 }, wrk), httpFlood(true, { runs: 2 }, wrk)];
