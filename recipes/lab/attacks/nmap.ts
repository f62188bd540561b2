import type { Run } from "../rig/run.ts";
import { portScan, sweep } from "../stories/scanning.ts";

export const packages = ["nmap"];

const nmap = (options: string) => (run: Run, target: string) =>
  `nmap -n ${run.network.ipv6 ? "-6" : ""} ${options} ${target}`;
const lasting = (minutes: number, runs = 1) => ({ seconds: [minutes * 60, minutes * 60], runs }) as const;

export const scenarios = [
  portScan("syn", { runs: 3 }, nmap("-sS")),
  portScan("syn-T4-all-ports", { runs: 2, heavy: true, seconds: [20, 30] }, nmap("-Pn -sS -T4 -p-")),
  portScan("syn-T5", { runs: 2 }, nmap("-Pn -sS -T5 --top-ports 3000")),
  portScan("top-20", { runs: 2 }, nmap("-Pn --top-ports 20")),
  portScan("top-100", { runs: 2 }, nmap("-F")),
  portScan("connect", { runs: 3 }, nmap("-Pn -sT")),
  portScan("udp", { runs: 3 }, nmap("-Pn -sU --top-ports 200")),
  portScan("fin", { runs: 2 }, nmap("-Pn -sF")),
  portScan("xmas", {}, nmap("-Pn -sX -F")),
  portScan("null", {}, nmap("-Pn -sN -F")),
  portScan("ack", {}, nmap("-Pn -sA")),
  portScan("version", { runs: 3 }, nmap("-Pn -sV --top-ports 200")),
  portScan("system", {}, nmap("-Pn -O")),
  portScan("syn-T2", { runs: 2 }, nmap("-Pn -sS -T2")),
  portScan("connect-T2", {}, nmap("-Pn -sT -T2")),
  portScan("syn-every-3-s", lasting(5, 2), nmap("-Pn -sS --scan-delay 3s")),
  portScan("syn-T1", lasting(20, 2), nmap("-Pn -sS -T1")),
  portScan("connect-T1", lasting(65), nmap("-Pn -sT -T1")),
  portScan("udp-T1", lasting(30), nmap("-Pn -sU -T1")),
  portScan("syn-every-minute", lasting(75, 2), nmap("-Pn -sS --scan-delay 60s --max-retries 0")),
  portScan("syn-every-3-minutes", lasting(90), nmap("-Pn -sS --scan-delay 180s --max-retries 0")),
  sweep("ping-sweep", { runs: 2 }, nmap("-sn")),
  sweep("ssh-sweep", { runs: 2 }, nmap("-Pn -sS -p 22")),
  sweep("connect-sweep", { runs: 2 }, nmap("-Pn -sT -p 80,443,3389")),
  sweep("udp-sweep", {}, nmap("-Pn -sU -p 161")),
  sweep("sweep-T2", {}, nmap("-Pn -sS -T2 -p 445")),
  sweep("sweep-every-20-s", lasting(65, 2), nmap("-Pn -sS -p 22 --max-rate 0.05 --max-retries 0 --randomize-hosts")),
];
