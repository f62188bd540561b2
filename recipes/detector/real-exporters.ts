import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Incident, type Model, readRecords } from "weir-ids";
import { writeArgusLog, writeSoftflowdExports } from "../../generator/real-exporters.ts";
import { incidentsFrom, incidentsIn } from "./incidents.ts";
import { isVictim, type PublicCapture, publicCaptures, readCapture } from "./public-captures.ts";

const EXPORTERS: Record<string, (capture: string, output: string) => Promise<void>> = {
  softflowd: (capture, output) => writeSoftflowdExports(capture, output, ["-v", "9"]),
  Argus: writeArgusLog,
};

/** By source: packets, then each exporter. One that wrote no record for the capture found nothing. */
async function incidentsBySource(capture: PublicCapture, model: Model, folder: string) {
  const bytes = readCapture(capture);
  const [packets, records] = [join(folder, "capture"), join(folder, "records")];
  await writeFile(packets, bytes);
  const found: Record<string, Incident[] | undefined> = { packets: await incidentsIn(bytes, model) };
  for (const [name, write] of Object.entries(EXPORTERS)) {
    found[name] = await write(packets, records)
      .then(() =>
        incidentsFrom(async (detector) => {
          const sink = detector.openRecords();
          await readRecords([records], (record) => sink.addRecord(record));
          Array.from(sink.finishing());
        }, model),
      )
      .catch(
        (error) => void console.log(`${name} gave no records for ${capture.name}: ${error.message.split("\n")[0]}`),
      );
  }
  return found;
}

/** Compares what a model finds in the public captures with what it finds in softflowd's and Argus's records of them. */
export async function checkRealExporters(model: Model): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "weir-exporters-"));
  const zeros = { attacks: 0, found: 0, "also from packets": 0, "right kind": 0, benign: 0, "benign with incident": 0 };
  const totals = Object.fromEntries(["packets", ...Object.keys(EXPORTERS)].map((source) => [source, { ...zeros }]));
  const said = [];
  try {
    for (const capture of publicCaptures()) {
      const bySource = await incidentsBySource(capture, model, folder);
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
      const kinds = Object.entries(bySource).map(([source, all]) => [
        source,
        all?.map(({ kind }) => kind).join() ?? "-",
      ]);
      const noisy = Object.values(bySource).some((incidents) => incidents?.length);
      if (capture.attack || noisy) said.push({ name: capture.name, ...Object.fromEntries(kinds) });
    }
  } finally {
    await rm(folder, { recursive: true });
  }
  console.table(said);
  console.table(totals);
}
