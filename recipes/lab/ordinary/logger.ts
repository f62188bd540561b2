import { SERVER } from "../rig/network.ts";
import type { Run } from "../rig/run.ts";
import { put } from "../rig/sandbox.ts";
import { scenario } from "../scenario.ts";
import { udpSink } from "../servers/plain.ts";
import { outage } from "../stories/mishaps.ts";
import { routine } from "../stories/routine.ts";

export const packages = ["bsdutils"];

async function ship(run: Run, { port }: { port: number }): Promise<void> {
  const { lines } = run.note({ lines: run.whole(20, 1200) });
  const log = put(
    "/srv/lines",
    Array.from({ length: lines }, (_, at) => `request ${at} done: ${"detail ".repeat(run.whole(1, 60))}`).join("\n"),
  );
  // A send fails when an earlier one was refused.
  await routine(run, `logger -d -n ${SERVER} -P ${port} -t shop -f ${log} 2> /dev/null`, {
    every: [1.5, 6],
    mostClients: 4,
  });
  run.expectPackets(`udp dst port ${port}`, lines);
}

export const scenarios = [
  scenario("bursts", udpSink("syslog", 514), { runs: 4, longRuns: 1 }, ship),
  scenario("collector-down", udpSink("syslog", 514), {}, (run, sink) =>
    Promise.all([ship(run, sink), outage(run, sink, "refused")]),
  ),
];
