import type { Run } from "../rig/run.ts";
import { packetFlood } from "../stories/flooding.ts";

export const packages = ["hping3"];

const hping3 = (run: Run, rate: number, options: string): string =>
  `hping3 -qn -i u${Math.round(1e6 / rate)} -c ${rate * run.seconds} ${options} ${run.server.address}`;
const payload = (run: Run): string => `-d ${run.pick([0, 64, 512, 1400])}`;
const ipv4Only = true;

export const scenarios = [
  packetFlood("syn-flood", { runs: 5, ipv4Only }, (run, port, rate) =>
    hping3(run, rate, `-S -p ${port} ${run.pick(["", "-d 120 -w 64"])}`),
  ),
  packetFlood("ack-flood", { runs: 3, ipv4Only }, (run, port, rate) =>
    hping3(run, rate, `${run.pick(["-A", "-A -P -d 400"])} -p ${port}`),
  ),
  packetFlood("udp-flood", { runs: 4, ipv4Only }, (run, port, rate) =>
    hping3(run, rate, `--udp -p ${run.pick([53, port, 27_015])} ${payload(run)}`),
  ),
  packetFlood("icmp-flood", { runs: 3, ipv4Only }, (run, _, rate) => hping3(run, rate, `--icmp ${payload(run)}`)),
];
