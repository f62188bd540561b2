import assert from "node:assert/strict";
import type { Host } from "../rig/host.ts";
import type { ScenarioOptions } from "../rig/plan.ts";
import type { Run } from "../rig/run.ts";
import { type Scenario, scenario } from "../scenario.ts";
import { busyHost } from "../servers/plain.ts";
import { attack } from "./attack.ts";

/** Gives the tool's command. The target is the server's address, or for a sweep its subnet. */
type Scanner = (run: Run, target: string, attacker: Host) => string;

const FEWEST_TARGETS = 15;

function scan(name: string, truth: "port-scan" | "host-sweep", options: ScenarioOptions, scanner: Scanner): Scenario {
  return scenario(name, busyHost, { runs: 1, seconds: [60, 120], truth, ...options }, async (run, host) => {
    const target = truth === "host-sweep" ? await run.network.populateSubnet(run.whole(3, 80)) : run.server.address;
    const attacker = await run.attacker();
    const { command } = run.note({ command: scanner(run, target, attacker) });
    await attack(run, host, () => attacker.runFor(run.seconds, command));
    run.afterwards(async () => {
      const probes = await run.capture.packets(`src host ${attacker.address}`);
      const { size } = new Set(probes.map(({ to }) => (truth === "host-sweep" ? to.split(".")[3] : to)));
      assert(size >= FEWEST_TARGETS, `only ${size} ports or hosts were tried`);
    });
  });
}

export const portScan = (name: string, options: ScenarioOptions, scanner: Scanner): Scenario =>
  scan(name, "port-scan", options, scanner);

export const sweep = (name: string, options: ScenarioOptions, scanner: Scanner): Scenario =>
  scan(name, "host-sweep", { ...options, ipv4Only: true }, scanner);
