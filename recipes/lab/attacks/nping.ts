import type { Run } from "../rig/run.ts";
import { connectionFloods, packetFlood } from "../stories/flooding.ts";

export const packages = ["nmap"];

/** nping waits whole milliseconds between packets, so a higher rate takes several of it. */
function nping(run: Run, rate: number, options: string): string {
  const copies = Math.max(1, Math.floor(rate / 1000));
  const delay = rate > 500 ? 1 : Math.floor(1000 / rate);
  return `seq ${copies} | xargs -P ${copies} -I{} nping -HN --delay ${delay}ms -c ${1000 * run.seconds} ${options} ${run.server.address}`;
}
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
  ...connectionFloods({ ipv4Only }, (run, port, rate) => nping(run, rate, `--tcp-connect -p ${port}`)),
];
