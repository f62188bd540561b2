import { portScan, sweep } from "../stories/scanning.ts";

export const packages = ["netcat-openbsd"];

export const scenarios = [
  portScan(
    "ports",
    { runs: 4 },
    (run, target) => `nc -nz -w 1 ${run.pick(["", "-r"])} ${target} 1-${run.pick([100, 1024, 10_000])} || true`,
  ),
  portScan("udp-ports", {}, (_, target) => `nc -nuz -w 1 ${target} 1-200 || true`),
  sweep("sweep", { runs: 3 }, (run, subnet) => {
    const probe = `nc -nz -w 1 ${subnet.replace("0/24", "{}")} ${run.pick([22, 80, 445])}`;
    return `seq 254 | xargs -P ${run.pick([1, 10, 50])} -I{} ${probe} || true`;
  }),
];
