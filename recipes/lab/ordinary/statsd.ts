import { scenario } from "../scenario.ts";
import { udpSink } from "../servers/plain.ts";
import { python } from "../stories/routine.ts";

export const packages = ["python3-statsd"];

export const scenarios = [
  scenario("metrics", udpSink("statsd", 8125), { runs: 5, longRuns: 1 }, async (run, { port }) => {
    const { clients, rate } = run.note({
      clients: run.whole(1, 6),
      rate: run.scale(50, Math.min(3000, 150_000 / run.seconds)),
    });
    await run.clients(clients, (client) =>
      client.runFor(run.seconds, python("metrics.py", run.server.address, port, rate / clients)),
    );
    run.expectPackets(`udp dst port ${port}`, (rate * run.seconds) / 3);
  }),
];
