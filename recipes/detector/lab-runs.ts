import { statSync } from "node:fs";
import { deriveSeed, type JudgedRow, Network, type Observation } from "weir-ids";
import { chooseExporter } from "../../generator/exporter.ts";
import { type LabRecording, labRecordings, logPaths, readLabCapture } from "../lab/recordings.ts";
import { cached } from "./cache.ts";
import { canShow, evidentWindows, identity, isEvidentScan, isScan, isWindowKind, View } from "./evidence.ts";
import { type Example, labelled, NORMAL, type Recording, rowsOf, thin } from "./examples.ts";
import { exportersOf } from "./generated.ts";
import { captureFeed, type Feed, fileFeed } from "./incidents.ts";
import { addGuessingExamples, firstSteps, type Step, stepOf, type Take } from "./remix.ts";

const MOST_ALIKE = { packets: 16, exported: 8, scans: 4 };
/** A guesser that opens fewer connections in a second is no load on its target. */
const LIGHT_GUESSING = 30;

export const serverLogs = (run: LabRecording): string[] =>
  logPaths(run, "sshd", "mail", "vsftpd", "nginx-access", "apache-access").filter((path) => statSync(path).size > 0);

export function isAttacker({ clients }: LabRecording, source: string): boolean {
  const range = Network.parse(source);
  return clients.some(({ role, address }) => role === "attacker" && range.overlaps(Network.parse(address)));
}

function labelWindows(run: LabRecording, rows: readonly JudgedRow[], evident: Set<string>): Example[] {
  const { truth, attack } = run;
  return labelled(rows, (row) => {
    const {
      view_code: view,
      window_seconds: seconds,
      opened_per_second,
      login_failures_per_conversation,
    } = row.features;
    const during = attack && row.time / 1e6 < attack.end + 1 && row.time / 1e6 + seconds > attack.start;
    if (!attack || (view === View.prefix && isScan(truth))) return NORMAL;
    if (view === View.pair || view === View.source ? !isAttacker(run, row.source) : !during)
      return !during && view === View.target && row.time / 1e6 > attack.end ? false : NORMAL;
    if (truth === "password-guessing")
      return (opened_per_second < LIGHT_GUESSING || login_failures_per_conversation > 0.3) && NORMAL;
    return isWindowKind(truth) && evident.has(identity(row)) && truth;
  });
}

function labelScans(run: LabRecording, rows: readonly JudgedRow[]): Example[] {
  return labelled(rows, (row) => (isAttacker(run, row.source) ? isEvidentScan(run.truth, row) && "port-scan" : NORMAL));
}

async function watch(feed: Feed) {
  const steps: Step[] = [];
  const rows = await rowsOf(feed, (observation: Observation) => steps.push(...stepOf(observation)));
  return { ...rows, steps: firstSteps(steps) };
}

async function takeOf(run: LabRecording, seed: number): Promise<Take> {
  const capture = readLabCapture(run);
  const exporters = [chooseExporter("zeek", deriveSeed(seed, 1)), ...exportersOf(seed)];
  const [packets, ...records] = await Promise.all(
    [undefined, ...exporters.filter((exporter) => canShow(exporter, run.truth))].map((exporter) =>
      watch(captureFeed(capture, exporter)),
    ),
  );
  const logs = serverLogs(run).length > 0 ? (await watch(fileFeed(serverLogs(run)))).steps : [];
  const evident = evidentWindows(run.truth, packets.windows);
  const recording: Recording = {
    name: run.name,
    origin: run.program,
    kind: run.truth === "ordinary" ? undefined : run.truth,
    windows: thin(labelWindows(run, packets.windows, evident), MOST_ALIKE.packets),
    exported: records.slice(1).map(({ windows }) => thin(labelWindows(run, windows, evident), MOST_ALIKE.exported)),
    guessing: [],
    scans: [packets, ...records].flatMap(({ scans }) => thin(labelScans(run, scans), MOST_ALIKE.scans)),
  };
  return { run, recording, steps: { packets: packets.steps, logs, zeek: records[0].steps, records: records[1].steps } };
}

export function labExamples(runs = labRecordings()): Promise<Recording[]> {
  // The remixes draw on every run, so a lab that has grown is mixed again.
  return cached(`remixed-${runs.length}`, async () => {
    const takes = [];
    for (const run of runs) takes.push(await cached(`lab-${run.name}`, () => takeOf(run, run.seed)));
    await addGuessingExamples(takes);
    return takes.map(({ recording }) => recording);
  });
}
