import { type Command, Option } from "commander";
import { Network } from "../../core/address.ts";
import { type FlowTimeouts, timeoutsOf } from "../../core/flow-timeouts.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import type { InputSettings } from "../../input/input-settings.ts";
import { inputOptions } from "../../input/input-settings.ts";
import { describeSkipped } from "../../input/packets/summary.ts";
import { type FlowsSummary, ROW_PROFILES, type WriteFlowsOptions, writeFlows } from "../../run/rows/write-flows.ts";
import { DEFAULT_MAX_FLOWS } from "../../traffic/meter/flow-meter.ts";
import { findFlowProfile } from "../../traffic/meter/profiles.ts";
import { checkOutput } from "../check-output.ts";
import { wordList } from "../list-values.ts";
import { addRecordFlags, withFollowed } from "../record-flags.ts";
import { interruptibleOptions, printNotice, printResult } from "../terminal.ts";
import { addTimeoutFlags } from "../timeout-flags.ts";
import { describeRead, formatLosses } from "../views/run-summary.ts";

interface Flags extends Pick<WriteFlowsOptions, "profile" | "labels" | "maxFlows">, FlowTimeouts, InputSettings {
  output?: string;
  home?: string[];
  proxies?: string[];
  json?: boolean;
}

function describeInput(summary: FlowsSummary): string {
  if ("records" in summary) return `${describeRead(summary)} read, ${formatCount(summary.otherRecords)} skipped`;
  const skipped = summary.frames - summary.packets - (summary.duplicatePackets ?? 0);
  const reasons = skipped > 0 ? ` (${describeSkipped(summary)})` : "";
  return `${describeRead(summary)} read, ${formatCount(skipped)} skipped${reasons}`;
}

function describe(summary: FlowsSummary): string {
  const { rows, evicted, droppedPackets, labels, profile } = summary;
  const lines = [`${describeInput(summary)}; ${countOf(rows, "row")}, ${formatCount(evicted)} evicted.`];
  lines.push(...formatLosses(summary));
  if (evicted > 0 && findFlowProfile(profile))
    lines.push("Evicted flows ended early; --max-flows makes the table larger.");
  if (droppedPackets > 0) {
    lines.push(`${countOf(droppedPackets, "packet")} in no row, as in CICFlowMeter; the weir profile keeps them.`);
  }
  const labelled = Object.entries(labels ?? {}).map(([label, count]) => `${label} ${formatCount(count)}`);
  if (labels) lines.push(`Labels: ${labelled.join(", ")}.`);
  return lines.join("\n");
}

async function run(named: string[], given: Flags): Promise<void> {
  const [inputs, { home, proxies, json, output, profile, labels, maxFlows, ...settings }] = withFollowed(named, given);
  const timeouts = timeoutsOf(given);
  const flags = { output, profile, labels, maxFlows, ...timeouts, ...inputOptions(settings) };
  const toFile = flags.output !== undefined && flags.output !== "-";
  if (flags.output && toFile)
    await checkOutput(flags.output, [...inputs, flags.follow ?? [], flags.labels ?? []].flat());
  const summary = await writeFlows(inputs, {
    ...interruptibleOptions(),
    ...flags,
    home: home?.map(Network.parse),
    proxies: proxies?.map(Network.parse),
    format: json && !toFile ? "jsonl" : undefined,
  });
  if (json && toFile) printResult(jsonLine(summary));
  else printNotice(describe(summary));
  if (timeouts)
    printNotice("Give weir train the same timeouts, so that weir detect meters as these rows were metered.");
}

export default function define(command: Command): void {
  command
    .argument("[inputs...]", "captures or logs, folders of them, or - for standard input")
    .option("-i, --interface <name>", "capture from this interface until Ctrl-C")
    .option("-f, --filter <expression>", "with -i, capture only what this tcpdump filter matches")
    .option("-o, --output <file>", "write .csv, .csv.gz, .jsonl or .parquet (default: CSV on standard output)")
    .addOption(new Option("--profile <name>", "the columns and their meaning").choices(ROW_PROFILES).default("weir"))
    .option("--labels <rules>", "a CSV file of rules: label, src_ip, dst_ip, src_port, dst_port, protocol, start, end")
    .option("--home <cidr>", "with host-windows, only targets in this network (repeatable)", wordList)
    .option("--proxies <cidr>", "with http and logins, trust these proxies' forwarded-for addresses", wordList)
    .option("--max-flows <count>", `flows held at once (default: ${DEFAULT_MAX_FLOWS})`, Number)
    .option("--json", "rows as JSON Lines; with -o, the summary as JSON");
  addRecordFlags(addTimeoutFlags(command)).action(run);
}
