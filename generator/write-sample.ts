import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { reflection } from "./attacks/floods.ts";
import { passwordGuessing } from "./attacks/guessing.ts";
import { portScan } from "./attacks/probes.ts";
import { toCapture } from "./capture-file.ts";
import { plainLogin } from "./logins.ts";
import { browsing, webServer } from "./ordinary/web.ts";
import { hostOf, play } from "./scenario.ts";

// Three minutes of a small office: a scan, then password guessing, then a DNS reflection, among ordinary traffic.
const [server, desktop, intruder] = ["192.0.2.10", "192.0.2.51", "203.0.113.66"].map(hostOf);
const packets = [
  play((scene, host) => webServer(scene, host, 0.5), server, 1, { seconds: 180, budget: 3000 }),
  play((scene, host) => browsing(scene, host, 0.1), desktop, 2, { seconds: 180, budget: 3000 }),
  play((scene, host) => portScan(scene, host, intruder), server, 3, { delay: 12, seconds: 20, budget: 1500 }),
  play((scene, host) => passwordGuessing(scene, host, [hostOf("198.51.100.23")], plainLogin(scene, 21), 4), server, 4, {
    delay: 65,
    seconds: 50,
    budget: 2000,
  }),
  play((scene, host) => reflection(scene, host, [53, 1200, 4096]), server, 8, {
    delay: 140,
    seconds: 20,
    budget: 3000,
  }),
];
writeFileSync(new URL("../samples/office.pcap.gz", import.meta.url), gzipSync(toCapture(packets.flat()), { level: 9 }));
