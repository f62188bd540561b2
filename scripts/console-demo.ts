import { writeFileSync } from "node:fs";
import { describeIncident, detectIncidents, openStore, type Store } from "weir-ids";
import { reflection } from "../generator/attacks/floods.ts";
import { passwordGuessing } from "../generator/attacks/guessing.ts";
import { dnsTunnel } from "../generator/attacks/infected-host.ts";
import { portScan } from "../generator/attacks/probes.ts";
import { httpFlood } from "../generator/attacks/web.ts";
import { webAttack } from "../generator/attacks/web-probing.ts";
import { toCapture } from "../generator/capture-file.ts";
import { webServer } from "../generator/ordinary/web.ts";
import { hostOf, play } from "../generator/scenario.ts";

const SECONDS = 900;
/** The traffic runs on past now, so that it is still current when a slow machine shows it. */
const LEAD = 120;
const INTERFACE = "eth0";
const BLOCK_MS = 600_000;

/** A quarter of an hour at a small site that ends now. Attackers have documentation addresses where they can. */
function generateCaptures(): Buffer[] {
  const [web, files, scanner, guesser] = ["192.0.2.10", "192.0.2.21", "203.0.113.66", "198.51.100.23"].map(hostOf);
  const bots = ["203.0.113.14", "198.51.100.201", "203.0.113.187"].map(hostOf);
  const during = (delay: number, seconds: number) => ({ delay, seconds, budget: 400_000 });
  const packets = [
    play((scene, host) => webServer(scene, host, 3), web, 11, during(0, SECONDS + LEAD)),
    play((scene, host) => portScan(scene, host, scanner), files, 3, { ...during(60, 20), budget: 4000 }),
    play((scene, host) => reflection(scene, host, [53, 1200, 4096]), web, 15, during(180, 50)),
    play((scene, host) => passwordGuessing(scene, host, [guesser]), files, 4, { ...during(480, 45), budget: 24_000 }),
    play((scene, host) => httpFlood(scene, host, bots), web, 8, during(790, 60)),
  ].flat();
  const [attacker, laptop, resolver] = ["203.0.113.7", "10.0.0.23", "10.0.0.1"].map(hostOf);
  const inPayloads = [
    play((scene, host) => webAttack(scene, host, attacker), web, 2, { delay: 350 }),
    play((scene, host) => dnsTunnel(scene, host, resolver, "files-sync.example"), laptop, 5, during(620, 70)),
  ].flat();
  const start = Math.floor(Date.now() / 1000) - SECONDS;
  const inTime = packets.filter(({ time }) => time < SECONDS + LEAD);
  return [toCapture(inTime, { start }), toCapture(inPayloads, { start, wholePayloads: true })];
}

/**
 * Fills a store with what the real detector finds in generated traffic. A file blocks nothing, so the policy's choices
 * are then recorded as a blocking detector would record them. No firewall is touched.
 */
export async function fillDemoStore(path: string): Promise<Store> {
  const captures = generateCaptures().map((capture, index) => {
    writeFileSync(`${path}.${index}.pcap`, capture);
    return `${path}.${index}.pcap`;
  });
  const { reports, counters } = await detectIncidents(captures, { store: path });
  const store = await openStore(path);
  store.saveIncidents(reports.map((report) => ({ ...report, seenBy: [INTERFACE], enforced: report.block.length > 0 })));
  store.saveBlocks(
    reports.flatMap((report) => {
      const { id: incidentId, target, start, end } = report.incident;
      const reason = `${describeIncident(report).kind} against ${target}`;
      const times = { created: Math.floor(start / 1000), expires: Math.floor(end / 1000) + BLOCK_MS };
      return report.block.map((address) => ({ address, origin: "detector", reason, incidentId, ...times }));
    }),
  );
  const firewall = { table: "weir", revision: store.blockRevision };
  store.saveStatus({ input: INTERFACE, pid: process.pid, updated: Date.now(), stopped: false, firewall, counters });
  return store;
}
