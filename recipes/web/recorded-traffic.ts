import { readdirSync } from "node:fs";
import { decideBlocks, type Incident, Network } from "weir-ids";
import { shared } from "../../bench/support/inputs.ts";
import { fileFeed, incidentsFrom } from "../detector/incidents.ts";
import { serverLogs } from "../detector/lab-runs.ts";
import { labRecordings } from "../lab/recordings.ts";

const MOST_SHOWN = 6;
const WEB_PORTS = /http|proxy/;

async function webIncidents(paths: readonly string[]): Promise<Incident[]> {
  const feed = Object.assign(fileFeed(paths), { memory: 64 });
  return (await incidentsFrom(feed)).filter(({ kind }) => kind.startsWith("web-"));
}

const blocksOf = (incidents: readonly Incident[]): string[] => [
  ...new Set(incidents.flatMap((incident) => decideBlocks(incident, { protections: [] }).block)),
];

function logsIn(folder: string): string[] {
  return readdirSync(shared("data", folder), { recursive: true, encoding: "utf8" })
    .filter((name) => /(?:http|access)\.log|cset21|(?:dirb|sqli|ordinary-(?:wget|photo|api-5|http)).*pcap/.test(name))
    .sort()
    .map((name) => `${folder}/${name}`);
}

/** Every public recording that holds web requests. Neither model was trained on any. */
export async function publicRecordings(): Promise<void> {
  for (const name of ["traffic", "programs"].flatMap(logsIn)) {
    const incidents = await webIncidents([shared("data", name)]);
    console.log(`${name}: ${incidents.length} incidents; blocked: ${blocksOf(incidents).join(" ") || "none"}`);
    for (const { kind, sources, sourceCount, events, score, reasons } of incidents.slice(0, MOST_SHOWN))
      console.log(
        `  ${kind} ${score.toFixed(2)}, ${sources[0].address} of ${sourceCount}, ${events} requests: ${reasons[0]}`,
      );
  }
}

/** Each run of the lab that has a web server, from its packets and from its access log. */
export async function labRuns(): Promise<void> {
  const counts = new Map<string, { runs: number; reported: number; blocked: number; innocents: number }>();
  for (const run of labRecordings().filter(({ server }) =>
    server.ports.some(({ service }) => WEB_PORTS.test(service)),
  )) {
    const isWebAttack = run.truth.startsWith("web-");
    if (!isWebAttack && run.truth !== "ordinary") continue;
    const inputs = { packets: [run.capturePath], log: serverLogs(run) };
    for (const [input, paths] of Object.entries(inputs).filter(([, paths]) => paths.length > 0)) {
      const incidents = await webIncidents(paths);
      const holds = (ranges: string[], role: string): boolean =>
        run.clients.some(
          (client) =>
            client.role === role &&
            ranges.some((range) => Network.parse(range).overlaps(Network.parse(client.address))),
        );
      const named = incidents.flatMap(({ sources }) => sources.map(({ address }) => address));
      const key = `${isWebAttack ? run.name : "ordinary"}, ${input}`;
      const count = counts.get(key) ?? { runs: 0, reported: 0, blocked: 0, innocents: 0 };
      counts.set(key, count);
      count.runs++;
      count.reported += Number(incidents.some(({ kind }) => kind === run.truth || !isWebAttack));
      count.blocked += Number(blocksOf(incidents).length > 0);
      count.innocents += Number(holds(named, "innocent"));
      if (holds(named, "innocent")) console.log(`${run.name}, ${input}: ${incidents[0].reasons.join("; ")}`);
    }
  }
  for (const [key, count] of counts) console.log(key, JSON.stringify(count));
}
