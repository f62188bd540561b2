import { httpFlood } from "../stories/flooding.ts";

export const packages = ["nghttp2-client"];

export const scenarios = [
  // A request of HTTP/2 is too small for the line to limit, so the rate is set.
  httpFlood(true, { runs: 12 }, ({ url, connections }, run) => {
    const clients = Math.ceil(connections / run.pick([2, 10]));
    const rate = run.whole(400, 40_000 / run.seconds);
    return `h2load -D 60 -c ${clients} -m ${run.whole(10, 100)} --rps ${(rate / clients).toFixed(1)} ${url}`;
  }),
  httpFlood(false, { runs: 1 }, ({ url, connections }) => `h2load --h1 -D 60 -c ${connections} ${url}`),
];
