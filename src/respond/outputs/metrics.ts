import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Counter, Gauge, Registry } from "prom-client";
import type { Counters } from "../../core/counters.ts";
import { explainSystemError } from "../../core/errors.ts";
import { parseListenAddress } from "../../core/listen-address.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { ATTACK_KINDS } from "../../detectors/list.ts";
import { COUNTERS } from "../counters.ts";
import { judgedShare, lossesThatCouldHideAttack } from "../coverage.ts";
import type { ReportSink } from "../report.ts";

const MOST_CONNECTIONS = 32;
/** A fleet's messages may name any kind, and each kind is a series for Prometheus to keep. */
const MOST_KINDS = 200;
const REQUEST_MS = 10_000;

/** A registry of the counters as they stand, and of incidents by kind. */
function snapshot(counters: Counters, byKind: ReadonlyMap<string, number>): Registry {
  const registers = [new Registry()];
  const share = judgedShare(counters);
  const { incidents: _, ...plain } = {
    ...counters,
    ...(share !== undefined && { judgedShare: share }),
    lossesThatCouldHideAttack: lossesThatCouldHideAttack(counters),
    residentMemoryBytes: process.memoryUsage.rss(),
  } as Counters;
  for (const [key, value] of Object.entries(plain)) {
    const name = `weir_${key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
    const { words: help = key, gauge } = COUNTERS[key] ?? {};
    if (gauge) new Gauge({ name, help, registers }).set(value);
    else new Counter({ name: `${name}_total`, help, registers }).inc(value);
  }
  const opened = new Counter({
    name: "weir_incidents_total",
    help: "incidents opened",
    labelNames: ["kind"],
    registers,
  });
  for (const [kind, count] of byKind) opened.inc({ kind }, count);
  return registers[0];
}

/** Serves Prometheus metrics at `/metrics`. */
export async function serveMetrics(address: string, read: () => Counters, run: RunOptions = {}): Promise<ReportSink> {
  const byKind = new Map<string, number>(ATTACK_KINDS.map((kind) => [kind, 0]));
  const server = createServer({ requestTimeout: REQUEST_MS, headersTimeout: REQUEST_MS }, async (request, response) => {
    if (request.url?.split("?")[0] !== "/metrics") return void response.writeHead(404).end("See /metrics\n");
    const registry = snapshot(read(), byKind);
    response.writeHead(200, { "content-type": registry.contentType }).end(await registry.metrics());
  });
  server.maxConnections = MOST_CONNECTIONS;
  await once(server.listen(parseListenAddress(address)), "listening").catch((error) => {
    throw explainSystemError(error, `serve metrics on ${address}`);
  });
  const { address: host, port } = server.address() as AddressInfo;
  run.onNotice?.(`Metrics are at http://${host.includes(":") ? `[${host}]` : host}:${port}/metrics.`);
  return {
    counters: {},
    write({ incident: { state, kind } }) {
      const label = byKind.has(kind) || byKind.size < MOST_KINDS ? kind : "other";
      if (state === "open") byKind.set(label, (byKind.get(label) ?? 0) + 1);
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
