import { readdirSync } from "node:fs";
import { shared } from "../../bench/support/inputs.ts";
import { fileFeed } from "../detector/incidents.ts";
import { labRecordings } from "../lab/recordings.ts";
import { foundIn, summaryOf, timesFound } from "./found.ts";
import { checkIn, implantWaits, SIGHTS } from "./made-up/check-ins.ts";
import { runOf } from "./made-up/domains.ts";
import { RESULTS, type Story, TYPES } from "./made-up/host.ts";
import { linesOf } from "./names.ts";

// What no model has learned from, run through the bundled ones.

const TRIALS = 10;
const feedOf = (path: string) => Object.assign(fileFeed([path]), { memory: 64 });

async function checkQuiet(title: string, paths: readonly string[]): Promise<void> {
  let incidents = 0;
  for (const path of paths) {
    const found = await foundIn(feedOf(path));
    incidents += found.length;
    if (found.length > 0) console.log(path, summaryOf(found));
  }
  console.log(`${title}: ${incidents} incidents in ${paths.length} recordings.`);
}

export async function checkCaptures(): Promise<void> {
  for (const folder of ["data/captures/benign", "data/traffic/server"])
    await checkQuiet(
      folder,
      readdirSync(shared(folder)).map((name) => shared(folder, name)),
    );
}

export async function checkLab(): Promise<void> {
  const runs = labRecordings();
  for (const { name, capturePath } of runs.filter(({ truth }) => truth === "dns-tunnel"))
    console.log(name, summaryOf(await foundIn(feedOf(capturePath))) || "missed");
  await checkQuiet(
    "Ordinary programs",
    runs.flatMap(({ truth, capturePath }) => (truth === "ordinary" ? capturePath : [])),
  );
}

/** These lists hold names alone, so each is asked for its address, and gets no answer. */
export async function checkTunnelNames(): Promise<void> {
  for (const tool of ["iodine", "dns2tcp", "dnscapy", "plain"]) {
    const names = linesOf(`traffic/tunnels/netrack-${tool}-names.csv.gz`).map((line) =>
      line.slice(2, -1).toLowerCase(),
    );
    const story: Story = (host) => {
      for (const name of runOf(host, names.slice(1), 100)) {
        host.lookUp(name, TYPES.A, { result: RESULTS.none });
        host.time += 10;
      }
    };
    console.log(`${tool}: ${await timesFound(story, TRIALS)} of ${TRIALS} runs of 100 names raise an incident.`);
  }
}

export async function checkJitter(): Promise<void> {
  const results = [];
  for (const wait of [10, 60, 120, 300, 1800]) {
    for (const jitter of [0, 0.2, 0.5]) {
      const result: Record<string, number> = { wait, jitter };
      for (const sight of SIGHTS) {
        const seconds = Math.max(2 * 3600, 48 * wait);
        const story: Story = (host) => checkIn(host, { sight, seconds, wait: implantWaits(host, wait, jitter) });
        result[sight] = await timesFound(story, TRIALS);
      }
      results.push(result);
    }
  }
  console.log(`Of ${TRIALS} implants on a web port, found within two hours or 48 waits:`);
  console.table(results);
}
