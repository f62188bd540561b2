import { expect, test } from "vitest";
import { toCapture } from "../../generator/capture-file.ts";
import { hostOf } from "../../generator/scenario.ts";
import { incidentsIn } from "../../recipes/detector/incidents.ts";
import { traffic } from "../support/traffic.ts";

const [HOST, SERVER] = ["10.1.1.7", "203.0.113.9"];

/** Two minutes of one ping a second. `repliesTo` gives the sizes of each one's replies. */
function pings(sizeOf, repliesTo, seen = (_) => true) {
  const behaviour = (scene, host) => {
    for (let time = 0; time < 120; time++) {
      if (seen(time)) scene.icmp(time, host, hostOf(SERVER), "echo", sizeOf(time));
      for (const size of repliesTo(sizeOf(time))) scene.icmp(time + 0.02, hostOf(SERVER), host, "echoReply", size);
    }
  };
  return incidentsIn(toCapture(traffic(behaviour, HOST)));
}

const usual = () => 56;

test("replies that carry data are one incident of the host that pings", async () => {
  expect(await pings(usual, () => [1000])).toMatchObject([
    { kind: "icmp-tunnel", sources: [{ address: HOST }], target: SERVER, events: 240 },
  ]);
});

test.each([
  ["a search for the largest size", (time) => 12 * time, (size) => (size < 1000 ? [size] : [])],
  ["replies that come three times", () => 1000, (size) => [size, size, size]],
  ["replies that the server cuts short", () => 1400, () => [64]],
  ["pings of which the sensor sees few", () => 1000, (size) => [size], (time) => time % 5 === 0],
])("%s is no tunnel", async (_, ...story) => {
  expect(await pings(...story)).toEqual([]);
});
