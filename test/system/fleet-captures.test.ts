import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createDetector, readPackets } from "weir-ids";
import { hashAddress } from "../../src/core/address.ts";
import { MemoryFleet, replayOf, sensorOf } from "../fleet/memory-fleet.ts";
import { shared } from "../support/weir.ts";

const SENSORS = 4;
const gist = (incidents) => incidents.map(({ kind, target }) => `${kind} ${target}`).sort();

/** The same in both directions. */
function handOf({ addresses, sourcePort, destinationPort }) {
  return ((hashAddress(addresses, 0, sourcePort + 1) + hashAddress(addresses, 4, destinationPort + 1)) >>> 8) % SENSORS;
}

async function bothWays(path) {
  const alone = [];
  const detector = await createDetector({
    onIncident: (incident) => incident.state === "closed" && alone.push(incident),
  });
  const fleet = new MemoryFleet(4);
  const send = (partition, message) => fleet.take({ at: 0, partition, message });
  const sensors = Array.from({ length: SENSORS }, (_, at) =>
    sensorOf(`s${at}`, replayOf(SENSORS), 4, send, { eachTick: false }),
  );
  await readPackets([path], (packet) => {
    detector.addPacket(packet);
    sensors[handOf(packet)].meter.addPacket(packet);
  });
  detector.finish();
  for (const sensor of sensors) sensor.end();
  expect(fleet.refusals.count).toBe(0);
  return { alone: gist(alone), dealt: gist(fleet.closed) };
}

test.each(["attack", "benign"])(
  "public %s captures, dealt across four sensors, give the same incidents",
  async (kind) => {
    const names = readdirSync(shared("data/captures", kind)).filter((name) => /\.(pcap|cap)/.test(name));
    const differing = {};
    for (const name of names) {
      const result = await bothWays(shared("data/captures", kind, name));
      if (`${result.alone}` !== `${result.dealt}`) differing[name] = result;
    }
    expect(names.length).toBeGreaterThan(10);
    expect(differing).toEqual({});
  },
);
