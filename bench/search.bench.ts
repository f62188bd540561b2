import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { detectIncidents, findIncidents, type IncidentReport, type IncidentSearch, openStore } from "weir-ids";
import { ROOT } from "./support/inputs.ts";
import { measure, weirCommand } from "./support/measure.ts";

const INCIDENTS = 100_000;
const BATCH = 1000;
const RUNS = 3;
const START = Date.UTC(2026, 0, 1) * 1000;

const SEARCHES: Record<string, string>[] = [
  {},
  { source: "11.0.3.7" },
  { source: "11.0.0.0/16" },
  { source: "0.0.0.0/0" },
  { target: "192.0.2.10" },
  { address: "192.0.2.0/24" },
  { name: "site77.example" },
  { name: "site77" },
  { kind: "port-scan", since: "2026-01-10", until: "2026-01-20" },
  { state: "unfinished" },
  { source: "11.0.0.0/8", target: "192.0.2.10", kind: "password-guessing", state: "closed" },
];

/** The sample's incidents over a month, all against one host. One in 20 is a flood that names 100 sources; one in 5 has a name. */
function nthReport([scan, guessing, flood]: readonly IncidentReport[], n: number): IncidentReport {
  const report = n % 20 === 0 ? flood : n % 2 ? scan : guessing;
  const { incident } = report;
  const sources = incident.sources.map((source, at) => ({
    ...source,
    address: `${11 + at}.${n >> 16}.${(n >> 8) & 255}.${n & 255}`,
  }));
  const names = n % 5 === 2 ? [`www.site${n}.example`] : undefined;
  const start = START + n * 25e6;
  return { ...report, incident: { ...incident, id: `${n}`, sources, names, start, end: start + 20e6 } };
}

function cpuMilliseconds(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.round((user + system) / 1000);
}

const median = (measureOnce: () => number): number =>
  Array.from({ length: RUNS }, measureOnce).sort((a, b) => a - b)[RUNS >> 1];

const folder = mkdtempSync(join(tmpdir(), "weir-search-"));
try {
  const [path, empty] = [join(folder, "full.db"), join(folder, "empty.db")];
  (await openStore(empty, { create: true })).close();
  const store = await openStore(path, { create: true });
  const { reports } = await detectIncidents([join(ROOT, "samples/office.pcap.gz")]);
  const filling = cpuMilliseconds(() => {
    for (let first = 0; first < INCIDENTS; first += BATCH) {
      store.saveIncidents(Array.from({ length: BATCH }, (_, n) => nthReport(reports, first + n)));
    }
  });
  console.log(
    `Storing ${INCIDENTS} incidents took ${filling} ms of CPU and ${Math.round(statSync(path).size / 1e6)} MB.`,
  );
  const command = (file: string, flags: string[]): number =>
    Math.round(1000 * measure(weirCommand("incidents", "list", "--store", file, ...flags)).seconds);
  const rows = SEARCHES.map((criteria) => {
    const search: IncidentSearch = { ...criteria, limit: 100 };
    const flags = Object.entries(criteria).flatMap(([name, value]) => [`--${name}`, value]);
    return {
      search: flags.join(" ") || "everything",
      found: findIncidents(store, search).count,
      "library, CPU ms": median(() => cpuMilliseconds(() => findIncidents(store, search))),
      "command, ms": command(path, flags),
    };
  });
  console.table([...rows, { search: "an empty store", "command, ms": command(empty, []) }]);
  store.close();
} finally {
  rmSync(folder, { recursive: true });
}
