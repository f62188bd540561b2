import { readdirSync, readFileSync } from "node:fs";
import { formatAddress, readRecords } from "weir-ids";
import { shared } from "../../bench/support/inputs.ts";
import { isScan } from "./evidence.ts";
import { fileFeed } from "./incidents.ts";
import { names, outcomeOf, summaryOf } from "./outcome.ts";

// Real traffic that no model has learned from, run through the bundled ones.

const DAY = 86_400e6;
const LEAST_SSH_CONNECTIONS = 15;
/** These clean hosts have public addresses, and their publisher labels all that strangers start as an attack. */
const FACING_THE_INTERNET: Record<string, string> = {
  "ctu-normal-40": "147.32.81.167",
  "ctu-normal-42": "147.32.83.234",
};

export async function checkPrograms(): Promise<void> {
  const results = [];
  for (const line of readFileSync(shared("data/programs/manifest.tsv"), "utf8").trim().split("\n").slice(1)) {
    const [file, truth, client] = line.split("\t");
    const outcome = await outcomeOf(fileFeed([shared("data/programs", file)]));
    const { incidents, blocks } = outcome;
    const right = truth === "ordinary" ? incidents.length === 0 : incidents.some((incident) => names(incident, client));
    results.push({ file, right, said: summaryOf(outcome), blocked: blocks.map(({ range }) => range).join() });
  }
  console.table(results);
  console.log(`Right: ${results.filter(({ right }) => right).length} of ${results.length}.`);
}

export async function checkOrdinaryTraffic(): Promise<void> {
  const folder = shared("data/traffic/ordinary");
  const results = [];
  for (const name of readdirSync(folder)) {
    const { incidents, judged } = await outcomeOf(fileFeed([`${folder}/${name}`]));
    const unjustified = incidents.filter(({ kind, target }) => !(isScan(kind) && target === FACING_THE_INTERNET[name]));
    const said = unjustified.map(
      ({ kind, sources, target, targetPort }) => `${kind} ${sources[0].address} > ${target} ${targetPort ?? ""}`,
    );
    const inboundScans = incidents.length - unjustified.length;
    results.push({ name, judged, inboundScans, false: unjustified.length, said: said.slice(0, 3).join("; ") });
  }
  console.table(results);
}

export async function checkPublicServer(): Promise<void> {
  const path = shared("data/traffic/server/acm-droplet/conn.log.gz");
  const connections = new Map<string, number>();
  await readRecords([path], ({ addresses, destinationPort, start }) => {
    const key = `${formatAddress(addresses)} ${Math.floor(start / DAY)}`;
    if (destinationPort === 22) connections.set(key, (connections.get(key) ?? 0) + 1);
  });
  const busy = new Set(
    [...connections].filter(([, count]) => count >= LEAST_SSH_CONNECTIONS).map(([key]) => key.split(" ")[0]),
  );
  const { incidents } = await outcomeOf(fileFeed([path]));
  const named = new Set(
    incidents.flatMap(({ sources }) => sources.filter(({ takesPart }) => takesPart).map(({ address }) => address)),
  );
  const kinds = [...new Set(incidents.map(({ kind }) => kind))];
  console.log(
    `Named: ${[...busy].filter((address) => named.has(address)).length} of ${busy.size} addresses with ${LEAST_SSH_CONNECTIONS} SSH connections in a day.`,
  );
  console.log(
    `Incidents: ${kinds.map((kind) => `${incidents.filter((incident) => incident.kind === kind).length} ${kind}`).join(", ")}.`,
  );
}
