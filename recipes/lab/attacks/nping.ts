import type { Run } from "../rig/run.ts";
import { connectionFloods, packetFlood } from "../stories/flooding.ts";

export const packages = ["nmap"];

const nping = (run: Run, rate: number, options: string): string =>
  `nping -HN -q --rate ${rate} -c ${rate * run.seconds} ${options} ${run.server.address}`;
const payload = (run: Run): string => `--data-length ${run.pick([16, 200, 1200])}`;
const ipv4Only = true;

export const scenarios = [
  packetFlood("syn-flood", { runs: 3, ipv4Only }, (run, port, rate) =>
    nping(run, rate, `--tcp --flags syn -p ${port}`),
  ),
  packetFlood("ack-flood", { runs: 2, ipv4Only }, (run, port, rate) =>
    nping(run, rate, `--tcp --flags ack -p ${port}`),
  ),
  packetFlood("udp-flood", { runs: 3, ipv4Only }, (run, _, rate) =>
    nping(run, rate, `--udp -g 40000 -p ${run.pick([53, 123, 7777])} ${payload(run)}`),
  ),
  packetFlood("icmp-flood", { runs: 2, ipv4Only }, (run, _, rate) => nping(run, rate, `--icmp ${payload(run)}`)),
  ...connectionFloods({ runs: 1, ipv4Only }, (run, port, rate) => nping(run, rate, `--tcp-connect -p ${port}`)),
];
