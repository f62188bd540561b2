import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Argument, type Command, Option } from "commander";
import { Network } from "../../core/address.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import { replaceFile } from "../../core/output-file.ts";
import { printable } from "../../core/printable.ts";
import { shellWord } from "../../core/shell-word.ts";
import { toEveLine, toEveRecord } from "../../respond/eve.ts";
import { MARKS } from "../../respond/report.ts";
import { lookUpAddress } from "../../respond/search/address-record.ts";
import { type ExportFormat, exportIncidents } from "../../respond/search/export-incidents.ts";
import { findIncidents, getIncident } from "../../respond/search/find-incidents.ts";
import type { IncidentSearch } from "../../respond/search/query.ts";
import { type Marking, markIncident } from "../../respond/silence/mark-incident.ts";
import { scopeFlags } from "../../respond/silence/rule-scope.ts";
import type { Store } from "../../respond/store/store.ts";
import { checkOutput } from "../check-output.ts";
import { addStoreFlags, type SettingFlags } from "../detect-settings.ts";
import { defineExtract } from "../extract-command.ts";
import { repeated } from "../list-values.ts";
import { wholeNumber } from "../number-values.ts";
import { printNotice, printResult } from "../terminal.ts";
import { enforceChange, useStore } from "../use-store.ts";
import { blockAsJson } from "../views/blocks.ts";
import { ruleAsJson } from "../views/rules.ts";
import { formatAddressRecord, formatIncidentList, formatStoredIncident } from "../views/stored-incidents.ts";

type StoreFlags = Pick<SettingFlags, "config" | "store" | "json">;

interface ListFlags extends StoreFlags, IncidentSearch {
  readonly csv?: boolean;
  readonly features?: boolean;
  readonly output?: string;
}

/** For a table. What is exported has no limit unless one is given. */
const SHOWN = 100;

function formatOf({ json, csv, features, output = "" }: ListFlags): ExportFormat | undefined {
  if (json || features) return json ? "eve" : "features";
  if (csv || /\.csv$/i.test(output)) return "csv";
  return output ? "eve" : undefined;
}

async function writeLines(lines: Iterable<string>, store: Store, output = "-"): Promise<void> {
  if (output === "-") return pipeline(lines, process.stdout, { end: false });
  await checkOutput(output, [store.database.path]);
  await replaceFile(output, (draft) => pipeline(lines, createWriteStream(draft)));
  printNotice(`Wrote ${output}.`);
}

function printTable(store: Store, search: IncidentSearch): void {
  const { incidents, count } = findIncidents(store, { ...search, limit: search.limit ?? SHOWN });
  if (count === 0) printNotice(`No incident matches, of ${formatCount(store.countIncidents())} stored.`);
  else printResult(formatIncidentList(incidents));
  if (incidents.length < count) {
    printNotice(`These are the latest ${formatCount(incidents.length)} of ${formatCount(count)}; --limit shows more.`);
  }
}

function list(flags: ListFlags): Promise<void> {
  const format = formatOf(flags);
  return useStore({ config: flags.config, store: flags.store }, (store) =>
    format ? writeLines(exportIncidents(store, flags, format), store, flags.output) : printTable(store, flags),
  );
}

function showAddress(store: Store, text: string, { json }: StoreFlags): string {
  const record = lookUpAddress(store, text, { limit: json ? undefined : SHOWN });
  if (!json) return formatAddressRecord(record);
  const [asSource, asTarget] = [record.asSource, record.asTarget].map(({ incidents }) => incidents.map(toEveRecord));
  return jsonLine({
    ...record,
    asSource,
    asTarget,
    blocks: record.blocks.map(blockAsJson),
    rules: record.rules.map(ruleAsJson),
  });
}

function showIncident(store: Store, id: string, { json }: StoreFlags): string {
  const found = getIncident(store, id);
  return json
    ? toEveLine(found)
    : formatStoredIncident(found, store.blocksFrom(found.incident.id), process.stdout.columns);
}

function show(subject: string, flags: StoreFlags): Promise<void> {
  const describe = Network.tryParse(subject) ? showAddress : showIncident;
  return useStore(flags, (store) => printResult(describe(store, subject, flags)));
}

function describeMarking({ id, mark, lifted, rule }: Marking, storePath: string): string {
  const done = {
    "false-alarm": `Marked ${id} as a false alarm`,
    attack: `Marked ${id} as an attack`,
    none: `Took the mark off ${id}`,
  }[mark];
  const lines = [`${done}${lifted.length > 0 ? `, and lifted ${countOf(lifted.length, "block")}` : ""}.`];
  if (rule)
    lines.push(
      "To hide its like from now on:",
      `  weir ignore add ${scopeFlags(rule)} --store ${shellWord(storePath)}`,
    );
  return lines.map(printable).join("\n");
}

function mark(id: string, verdict: Marking["mark"], flags: StoreFlags): Promise<void> {
  return useStore(flags, async (store, settings) => {
    const marking = markIncident(store, id, verdict);
    if (marking.lifted.length > 0) await enforceChange(store, settings, marking.lifted);
    const lifted = marking.lifted.map(blockAsJson);
    printResult(flags.json ? jsonLine({ ...marking, lifted }) : describeMarking(marking, store.database.path));
  });
}

export default function define(command: Command): void {
  const subcommand = (usage: string, summary: string): Command =>
    addStoreFlags(command.command(usage).description(summary));
  subcommand("list", "search the store, latest first")
    .option("--source <cidr>", "with a source at this address or range", repeated)
    .option("--target <cidr>", "against this address or range", repeated)
    .option("--address <cidr>", "from or against this address or range", repeated)
    .option("--name <domain>", "about this domain, or a name that holds this word", repeated)
    .option("--kind <kind>", "of this kind, like port-scan", repeated)
    .option("--state <state>", "open, closed or unfinished", repeated)
    .option("--mark <mark>", "false-alarm, attack or none", repeated)
    .option("--since <time>", "not over before this time, like 2h or '2026-01-31 14:05' in UTC")
    .option("--until <time>", "begun by this time")
    .option("--limit <count>", `only the latest (default: ${SHOWN} in a table, otherwise all)`, wholeNumber(1))
    .option("--json", "print each incident's latest EVE record")
    .addOption(new Option("--csv", "print a row of CSV for each").conflicts("json"))
    .addOption(
      new Option("--features", "print the rows that the models judged, labelled by mark").conflicts(["json", "csv"]),
    )
    .option("-o, --output <file>", "write to a file: CSV if its name ends in .csv, otherwise EVE")
    .action(list);
  subcommand("show <id>", "show an incident, or for an address or range all that the store knows of it")
    .option("--json", "print it as JSON")
    .action(show);
  subcommand("mark <id>", "record a verdict; a false alarm's blocks are lifted")
    .addArgument(new Argument("<verdict>", "none takes a mark back").choices([...MARKS, "none"]))
    .option("--json", "print the mark, the lifted blocks and the offered rule as JSON")
    .action(mark);
  defineExtract(subcommand("extract <id> [captures...]", "cut an incident's packets or flows out of its captures"));
}
