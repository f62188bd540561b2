import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { runFleetSensor, type TrafficInput } from "weir-ids";
import { benchmarkCapture } from "./support/inputs.ts";
import { type Program, peakMegabytes } from "./support/lab.ts";
import { measure, threeDigits, weirCommand } from "./support/measure.ts";
import { LocalFleet } from "./support/nats.ts";

const IDLE_TICKS = 6;
const WINDOWS = "WEIR_WINDOWS";

/** Processor seconds, which other work on the machine changes far less than it does the clock. Needs Linux. */
function cpuOf(program?: Program): number {
  const fields = readFileSync(`/proc/${program?.child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

async function withFleet<Result>(
  work: (fleet: LocalFleet, client: NatsConnection) => Promise<Result>,
): Promise<Result> {
  const fleet = await new LocalFleet().serve();
  const client = await connect({ servers: fleet.url });
  try {
    await fleet.run("init");
    return await work(fleet, client);
  } finally {
    await client.close();
    await fleet.close();
  }
}

/** What a detector and the server spend on the messages that `send` publishes. */
async function load<Result>(fleet: LocalFleet, client: NatsConnection, send: () => Promise<Result>) {
  const manager = await jetstreamManager(client);
  const detector = await fleet.member("detector", "--json").says(/Judging/);
  await sleep(1000);
  const [detectorBefore, serverBefore] = [cpuOf(detector), cpuOf(fleet.server)];
  const result = await send();
  for (let last = -1, pending = true; pending || cpuOf(detector) - last > 0.02; ) {
    last = cpuOf(detector);
    await sleep(1000);
    pending = (await manager.consumers.list(WINDOWS).next()).some(({ num_pending }) => num_pending > 0);
  }
  const cpu = { detector: cpuOf(detector) - detectorBefore, server: cpuOf(fleet.server) - serverBefore };
  const megabytes = peakMegabytes(detector.child.pid);
  await detector.stop();
  return { result, cpu, megabytes, judged: JSON.parse(detector.lines[0].text).judged };
}

/** The sensor's time runs until the server has all its messages. Its peer is `weir detect` on the same capture. */
async function replay(kind: "mixed" | "flood", packets: number, seed: number) {
  const capture = await benchmarkCapture(kind, packets, seed);
  const alone = measure(weirCommand("detect", capture));
  return withFleet(async (fleet, client) => {
    const sense = async () => measure(weirCommand("fleet", "sensor", "--json", "--server", fleet.url, capture), 1);
    const { result: sensor, cpu, megabytes, judged } = await load(fleet, client, sense);
    const { bytes, sentBytes, sentWindows } = JSON.parse(sensor.stdout);
    return {
      capture: kind,
      packets,
      "traffic MB": threeDigits(bytes / 1e6),
      windows: sentWindows,
      judged,
      "sent kB": threeDigits(sentBytes / 1e3),
      "sensor s": threeDigits(sensor.seconds),
      ...{
        "sensor MB": Math.round(sensor.megabytes),
        "detector CPU s": threeDigits(cpu.detector),
        "detector MB": megabytes,
      },
      "server CPU s": threeDigits(cpu.server),
      "weir detect s": threeDigits(alone.seconds),
      "sensor / detect": threeDigits(sensor.seconds / alone.seconds),
    };
  });
}

const silentLink: TrafficInput = {
  name: "silent",
  live: true,
  counters: {},
  async feed(detector) {
    for (let tick = 0; tick < IDLE_TICKS; tick++) {
      detector.advanceTo(Date.now() * 1000);
      await sleep(500);
    }
  },
};

/** What one live sensor sends when its link is silent. */
function recordSilence() {
  return withFleet(async (fleet, client) => {
    await runFleetSensor(silentLink, { server: fleet.url });
    const { streams } = await jetstreamManager(client);
    const { messages } = (await streams.info(WINDOWS)).state;
    const stored = await Promise.all(
      Array.from({ length: messages }, (_, at) => streams.getMessage(WINDOWS, { seq: at + 1 })),
    );
    return stored.flatMap((message) => message ?? []);
  });
}

/** The same message from another sensor. */
function copyFor(sensor: number, message: Uint8Array): Uint8Array {
  const body = inflateRawSync(message.subarray(1));
  body.write(`${sensor}`.padStart(16, "0"), body.indexOf('"sender":{"id":"') + '"sender":{"id":"'.length);
  return Buffer.concat([message.subarray(0, 1), deflateRawSync(body, { level: 1 })]);
}

async function manySensors(sensors: number) {
  const recorded = await recordSilence();
  const rounds = recorded.map(({ subject, data }) => ({
    subject,
    copies: Array.from({ length: sensors }, (_, sensor) => copyFor(sensor, data)),
  }));
  const { cpu, megabytes } = await withFleet((fleet, client) =>
    load(fleet, client, async () => {
      const js = jetstream(client, { timeout: 30_000 });
      for (const [at, { subject, copies }] of rounds.entries()) {
        await Promise.all(copies.map((copy, sensor) => js.publish(subject, copy, { msgID: `${sensor} ${at}` })));
      }
    }),
  );
  const messages = sensors * recorded.length;
  return {
    sensors,
    messages,
    "detector MB": megabytes,
    "B/message": recorded[0].data.length,
    ...{
      "detector µs/message": threeDigits((1e6 * cpu.detector) / messages),
      "server µs/message": threeDigits((1e6 * cpu.server) / messages),
    },
  };
}

console.table([
  await replay("mixed", 200_000, 3),
  await replay("mixed", 2_000_000, 2),
  await replay("flood", 2_000_000, 2),
]);
console.table([await manySensors(300), await manySensors(3000)]);
