import { type HttpLoad, httpFlood } from "../stories/flooding.ts";

export const packages = ["hey"];

const hey = ({ url, connections, keepAlive }: HttpLoad): string =>
  `hey -z 60s -c ${connections} ${keepAlive ? "" : "-disable-keepalive"} ${url}`;

export const scenarios = [httpFlood(false, { runs: 3 }, hey), httpFlood(true, { runs: 2 }, hey)];
