import type { Host } from "../rig/host.ts";
import type { Run } from "../rig/run.ts";
import { portScan, sweep } from "../stories/scanning.ts";

export const packages = ["masscan"];

function masscan(run: Run, target: string, attacker: Host, ports: string, fastest: number): string {
  const link = `-e eth0 --adapter-ip ${attacker.address} --router-ip ${run.network.router.address}`;
  return `masscan ${link} --wait 2 --rate ${run.whole(10, fastest)} -p ${ports} ${target}`;
}

export const scenarios = [
  portScan("ports", { runs: 4, ipv4Only: true, seconds: [20, 40] }, (run, target, attacker) =>
    masscan(run, target, attacker, run.pick(["1-1024", "1-10000", "0-65535"]), 5000),
  ),
  sweep("sweep", { runs: 4 }, (run, target, attacker) =>
    masscan(run, target, attacker, run.pick(["22", "80,443", "3389", "23,2323,445"]), 2000),
  ),
];
