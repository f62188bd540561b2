import { existsSync } from "node:fs";
import type { Command } from "commander";
import { Network } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { countOf } from "../core/format-count.ts";
import { jsonLine } from "../core/json-line.ts";
import { inputOptions, readingOf } from "../input/input-settings.ts";
import type { IncidentReport } from "../respond/report.ts";
import { getIncident } from "../respond/search/find-incidents.ts";
import { DEFAULT_STORE } from "../respond/settings.ts";
import type { Store } from "../respond/store/store.ts";
import type { ExtractOptions } from "../run/extract-incident.ts";
import type { DetectSettings } from "../run/settings.ts";
import { checkOutput } from "./check-output.ts";
import { type SettingFlags, settingsFrom } from "./detect-settings.ts";
import { wordList } from "./list-values.ts";
import { interruptibleOptions, printNotice, printResult } from "./terminal.ts";
import { useStore } from "./use-store.ts";

type Flags = SettingFlags & Pick<ExtractOptions, "output" | "profile">;

/** The same traffic and model give the same ids. No output is passed on, so that nobody is notified twice. */
async function detectAgain(id: string, inputs: string[], settings: DetectSettings): Promise<IncidentReport> {
  const { model, home, proxies, intel, memory } = settings;
  const detecting = { model, home, proxies, intel, memory, ...readingOf(settings) };
  const { detectIncidents } = await import("../run/detection.ts");
  const { reports } = await detectIncidents(inputs, detecting);
  const [found, other] = reports.filter(({ incident }) => incident.id.startsWith(id.trim().toLowerCase()));
  if (found && !other) return found;
  throw new InputError(
    found
      ? `several incidents start with ${id}; give more of the id`
      : `${inputs.join(", ")} gives no incident "${id}"; name the --store or --config that it was found with`,
  );
}

async function extract(id: string, inputs: string[], { output, profile, ...flags }: Flags): Promise<void> {
  const settings = await settingsFrom(flags);
  const write = async (report: IncidentReport, store?: Store): Promise<void> => {
    const read = inputs.length > 0 ? inputs : (report.files ?? []);
    if (output !== "-") await checkOutput(output, [...read, ...(store ? [store.database.path] : [])]);
    const { extractIncident } = await import("../run/extract-incident.ts");
    const reading = { ...readingOf(inputOptions(settings)), proxies: settings.proxies?.map(Network.parse) };
    const extracted = await extractIncident(report, {
      ...interruptibleOptions(),
      ...reading,
      inputs,
      output,
      profile,
      store,
    });
    const amount = "rows" in extracted ? countOf(extracted.rows, "row") : countOf(extracted.packets, "packet");
    if (flags.json && output !== "-") printResult(jsonLine(extracted));
    else printNotice(`Wrote ${amount}.`);
  };
  const fromStore = (store: Store): Promise<void> => write(getIncident(store, id), store);
  if (inputs.length === 0 || settings.store !== undefined) return useStore(flags, fromStore);
  // The default store may be closed to this user, or be about other traffic.
  const stored =
    existsSync(DEFAULT_STORE) && (await useStore(flags, (store) => getIncident(store, id)).catch(() => undefined));
  return stored ? useStore(flags, fromStore) : write(await detectAgain(id, inputs, settings));
}

export function defineExtract(command: Command): void {
  command
    .requiredOption("-o, --output <file>", "its packets as .pcap or .pcapng, or a table as .csv, .jsonl or .parquet")
    .option("--profile <name>", "the table's rows, as for weir flows (default: by the input)")
    .option("--proxies <cidr>", "trust these proxies' forwarded-for addresses", wordList)
    .option("--json", "print the count as JSON")
    .action(extract);
}
