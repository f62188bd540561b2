import { existsSync, statSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { type Incident, type Model, readRecords } from "weir-ids";
import { writeArgusLog, writeSoftflowdExports } from "../../generator/real-exporters.ts";
import { incidentsFrom, incidentsIn } from "./incidents.ts";
import { isVictim, type PublicCapture, publicCaptures, readCapture } from "./public-captures.ts";

const EXPORTERS: Record<string, (capture: string, output: string) => Promise<void>> = {
  softflowd: (capture, output) => writeSoftflowdExports(capture, output, ["-v", "9"]),
  Argus: writeArgusLog,
};

const EMPTY_CAPTURE_BYTES = 24;
/** Argus sleeps for a second before it exits. */
const AT_ONCE = 16;

const fileOf = (folder: string, { name }: PublicCapture, source: string): string =>
  join(folder, `${basename(name)}.${source}`);

/** Writes each exporter's records of each public capture. A capture that an exporter cannot read gets no file. */
export async function exportPublicCaptures(folder: string): Promise<void> {
  const waiting = publicCaptures();
  const work = async (): Promise<void> => {
    for (let capture = waiting.pop(); capture; capture = waiting.pop()) {
      const { name } = capture;
      const packets = fileOf(folder, capture, "packets");
      await writeFile(packets, readCapture(capture));
      for (const [source, write] of Object.entries(EXPORTERS)) {
        await write(packets, fileOf(folder, capture, source)).catch((error) => {
          if (error.code === "ENOENT") throw error;
          console.log(`${source} cannot read ${name}.`);
        });
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
}

/** Undefined if the exporter wrote nothing. */
async function incidentsInRecords(path: string, models: readonly Model[]): Promise<Incident[] | undefined> {
  if (!existsSync(path) || statSync(path).size <= EMPTY_CAPTURE_BYTES) return undefined;
  return incidentsFrom(async (detector) => {
    const sink = detector.openRecords();
    await readRecords([path], (record) => sink.addRecord(record));
    Array.from(sink.finishing());
  }, models);
}

/** Prints what a model finds in the public captures beside what it finds in the records of them in `folder`. */
export async function compareSources(
  models: readonly Model[],
  folder: string,
): Promise<Record<string, Record<string, number>>> {
  const zeros = { attacks: 0, found: 0, "also from packets": 0, "right kind": 0, benign: 0, "benign with incident": 0 };
  const totals = Object.fromEntries(["packets", ...Object.keys(EXPORTERS)].map((source) => [source, { ...zeros }]));
  const said = [];
  for (const capture of publicCaptures()) {
    const bySource: Record<string, Incident[] | undefined> = {
      packets: await incidentsIn(readCapture(capture), models),
    };
    for (const source in EXPORTERS)
      bySource[source] = await incidentsInRecords(fileOf(folder, capture, source), models);
    const onVictim = (source: string) => bySource[source]?.filter(({ target }) => isVictim(capture, target)) ?? [];
    for (const [source, total] of Object.entries(totals)) {
      const found = onVictim(source).length > 0;
      total.attacks += Number(capture.attack !== undefined);
      total.found += Number(found);
      total["also from packets"] += Number(found && onVictim("packets").length > 0);
      total["right kind"] += Number(onVictim(source).some(({ kind }) => kind === capture.attack?.kind));
      total.benign += Number(!capture.attack && bySource[source] !== undefined);
      total["benign with incident"] += Number(!capture.attack && Boolean(bySource[source]?.length));
    }
    const kinds = Object.entries(bySource).map(([source, all]) => [source, all?.map(({ kind }) => kind).join() ?? "-"]);
    const noisy = Object.values(bySource).some((incidents) => incidents?.length);
    if (capture.attack || noisy) said.push({ name: capture.name, ...Object.fromEntries(kinds) });
  }
  console.table(said);
  console.table(totals);
  return totals;
}

/** Runs softflowd and Argus on the public captures, and judges their records with each named set of models. */
export async function checkRealExporters(choices: Record<string, readonly Model[]>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "weir-exporters-"));
  try {
    await exportPublicCaptures(folder);
    for (const [name, models] of Object.entries(choices)) {
      console.log(`${name}:`);
      await compareSources(models, folder);
    }
  } finally {
    await rm(folder, { recursive: true });
  }
}
