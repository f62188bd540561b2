import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { detectIncidents } from "weir-ids";
import { reflection } from "../../generator/attacks/floods.ts";
import { toCapture } from "../../generator/capture-file.ts";
import { hostOf, play } from "../../generator/scenario.ts";
import { scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();

test("reflectors whose answers reach many ports are no port scans", async () => {
  const attack = (scene, host) => reflection(scene, host, [53, 1200, 4096]);
  const packets = play(attack, hostOf("192.0.2.10"), 15, { delay: 330, seconds: 50, budget: 400_000 });
  writeFileSync(scratch("reflection.pcap"), toCapture(packets, { start: 1_767_225_600 }));
  const { reports } = await detectIncidents([scratch("reflection.pcap")], { memory: 64 });
  expect(reports).toMatchObject([{ incident: { kind: "reflection", packets: packets.length }, block: [] }]);
});
