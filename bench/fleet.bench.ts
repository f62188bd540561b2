import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { jetstream, jetstreamManager } from "@nats-io/jetstream";
import { connect, type NatsConnection } from "@nats-io/transport-node";
import { chooseTrafficInput, detectIncidents, runFleetSensor, type TrafficInput } from "weir-ids";
import { benchmarkCapture } from "./support/inputs.ts";
import type { Program } from "./support/lab.ts";
import { LocalFleet } from "./support/nats.ts";

const PACKETS = 2_000_000;
const SENSORS = 1000;
const IDLE_TICKS = 6;
const WINDOWS = "WEIR_WINDOWS";
const round = (value: number): number => Number(value.toPrecision(3));

/** Processor seconds, which other work on the machine changes far less than it does the clock. Needs Linux. */
function cpuOf(program?: Program): number {
  const fields = readFileSync(`/proc/${program?.child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

async function withCpu<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const before = process.cpuUsage();
  const result = await work();
  const { user, system } = process.cpuUsage(before);
  return [result, (user + system) / 1e6];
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
  await detector.stop();
  return { result, cpu, judged: JSON.parse(detector.lines[0].text).judged };
}

async function replay(kind: "mixed" | "flood") {
  const capture = await benchmarkCapture(kind, PACKETS);
  let seconds = 0;
  const [, alone] = await withCpu(() => detectIncidents([capture], {}, { onTraffic: () => seconds++ }));
  return withFleet(async (fleet, client) => {
    const sense = () => withCpu(() => runFleetSensor(chooseTrafficInput([capture], {}), { server: fleet.url }));
    const { result, cpu, judged } = await load(fleet, client, sense);
    const [{ bytes, sentBytes, sentWindows, droppedActivities }, sensor] = result;
    return {
      ...{ capture: kind, "traffic s": seconds, "traffic MB": round(bytes / 1e6), windows: sentWindows, judged },
      ...{
        "sent kB": round(sentBytes / 1e3),
        "B/window": round(sentBytes / sentWindows),
        "left out": droppedActivities,
      },
      ...{ "sensor CPU s": round(sensor), "detector CPU s": round(cpu.detector), "server CPU s": round(cpu.server) },
      ...{ "one machine CPU s": round(alone), ratio: round((sensor + cpu.detector + cpu.server) / alone) },
    };
  });
}

const silentLink: TrafficInput = {
  ...{ name: "silent", live: true, counters: {} },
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

async function manySensors() {
  const recorded = await recordSilence();
  const rounds = recorded.map(({ subject, data }) => ({
    subject,
    copies: Array.from({ length: SENSORS }, (_, sensor) => copyFor(sensor, data)),
  }));
  const { cpu } = await withFleet((fleet, client) =>
    load(fleet, client, async () => {
      const js = jetstream(client, { timeout: 30_000 });
      for (const [at, { subject, copies }] of rounds.entries()) {
        await Promise.all(copies.map((copy, sensor) => js.publish(subject, copy, { msgID: `${sensor} ${at}` })));
      }
    }),
  );
  const messages = SENSORS * recorded.length;
  return {
    ...{ sensors: SENSORS, messages, "B/message": recorded[0].data.length },
    ...{
      "detector µs/message": round((1e6 * cpu.detector) / messages),
      "server µs/message": round((1e6 * cpu.server) / messages),
    },
  };
}

console.table([await replay("mixed"), await replay("flood")]);
console.table([await manySensors()]);
