import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { reflection } from "./attacks/floods.ts";
import { passwordGuessing } from "./attacks/guessing.ts";
import { beacon, dnsTunnel, generatedDomains } from "./attacks/infected-host.ts";
import { portScan } from "./attacks/probes.ts";
import { webAttack, webScan } from "./attacks/web-probing.ts";
import { toCapture } from "./capture-file.ts";
import { plainLogin } from "./logins.ts";
import { browsing, webServer } from "./ordinary/web.ts";
import { hostOf, play } from "./scenario.ts";

// Three minutes of a small office: a scan, then password guessing, then a DNS reflection, among ordinary traffic.
const [server, desktop, intruder] = ["192.0.2.10", "192.0.2.51", "203.0.113.66"].map(hostOf);
const office = [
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

// The half hour after that: the web server is searched and attacked, and an infected laptop finds and uses its controller.
const [laptop, resolver, scanner, attacker] = ["10.0.0.23", "10.0.0.1", "198.51.100.80", "203.0.113.7"].map(hostOf);
const controller = { host: hostOf("203.0.113.200"), port: 8443 };
const later = [
  play((scene, host) => webScan(scene, host, scanner), server, 1, { delay: 200 }),
  play((scene, host) => webAttack(scene, host, attacker), server, 2, { delay: 270 }),
  play((scene, host) => generatedDomains(scene, host, resolver), laptop, 3, { delay: 360, seconds: 50 }),
  play((scene, host) => beacon(scene, host, controller), laptop, 4, { delay: 420, seconds: 1560 }),
  play((scene, host) => dnsTunnel(scene, host, resolver, "files-sync.example"), laptop, 5, {
    delay: 1500,
    seconds: 90,
  }),
];

function write(name: string, capture: Buffer): void {
  writeFileSync(new URL(`../samples/${name}.pcap.gz`, import.meta.url), gzipSync(capture, { level: 9 }));
}

write("office", toCapture(office.flat()));
write("office-later", toCapture(later.flat(), { wholePayloads: true }));
