import { expect, test } from "vitest";
import { Packet, Protocol, parseAddress, TcpFlag } from "weir-ids";
import { SidedQueue } from "../../src/fleet/sensor/sided-queue.ts";
import { DEFAULT_LEAST_EVIDENCE } from "../../src/fleet/settings.ts";
import { Home } from "../../src/incidents/direction.ts";
import { View } from "../../src/traffic/windows/window-key.ts";
import { windowMeter } from "../support/traffic.ts";

test("a flood of forged sources costs a sensor no summaries, and hides no thin source", () => {
  const pairs = [];
  const onWindows = (windows) => {
    for (const window of windows)
      if (window.view === View.pair) pairs.push(`${window.source()} ${window.conversations}`);
  };
  const meter = windowMeter({ leastEvidence: DEFAULT_LEAST_EVIDENCE, onWindows });
  const packet = Object.assign(new Packet(), {
    protocol: Protocol.tcp,
    tcpFlags: TcpFlag.syn,
    ipLength: 40,
    time: 6e7,
  });
  packet.addresses.set([...parseAddress("10.0.0.0"), ...parseAddress("192.0.2.1")]);
  for (let source = 0; source < 250_002; source++) {
    packet.addresses[3] = 0x0a00_0000 + Math.min(source, 250_000);
    packet.sourcePort = source & 0xffff;
    meter.addPacket(packet);
  }
  meter.finish();
  expect(meter.counters.droppedActivities).toBe(0);
  expect(pairs).toEqual(["10.3.208.144 2"]);
});

test("a sensor counts the messages of a tick that it does not send", () => {
  const queue = new SidedQueue(1, new Home());
  const ends = {
    client: "203.0.113.1",
    clientPort: 1,
    server: "192.0.2.1",
    serverPort: 443,
    protocol: 6,
    proved: true,
  };
  for (let count = 0; count < 2500; count++) queue.add({ type: "tls", time: 1e6, ends, serverName: "a.example" });
  let sent = 0;
  queue.drain((_, part) => {
    sent += JSON.parse(Buffer.from(part))[1].length;
  });
  expect([sent, queue.counters.unsentMessages]).toEqual([2000, 500]);
});
