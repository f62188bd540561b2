import { type Command, Option } from "commander";
import { describeSkipped, formatCount } from "../../capture/summary.ts";
import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { DEFAULT_MAX_FLOWS } from "../../flow/meter/flow-meter.ts";
import { type FlowsSummary, ROW_PROFILES, type WriteFlowsOptions, writeFlows } from "../../flow/meter/write-flows.ts";
import { countOf } from "../../respond/describe.ts";
import { checkOutput } from "../check-output.ts";
import { interruptibleOptions, printNotice, printResult } from "../terminal.ts";

interface Flags extends Pick<WriteFlowsOptions, "profile" | "labels" | "maxFlows"> {
  output?: string;
  interface?: string;
  filter?: string;
  home?: string[];
  json?: boolean;
}

function describe(summary: FlowsSummary): string {
  const { packets, frames, rows, evicted, droppedPackets, kernelDrops, labels, profile } = summary;
  const skipped = `${formatCount(frames - packets)} skipped${frames > packets ? ` (${describeSkipped(summary)})` : ""}`;
  const lines = [
    `${countOf(packets, "packet")} read, ${skipped}; ${countOf(rows, "row")}, ${formatCount(evicted)} evicted.`,
  ];
  if (evicted > 0 && profile !== "host-windows")
    lines.push("Evicted flows ended early; --max-flows makes the table larger.");
  if (droppedPackets > 0) {
    lines.push(`${countOf(droppedPackets, "packet")} in no row, as in CICFlowMeter; the weir profile keeps them.`);
  }
  if (kernelDrops) lines.push(`${formatCount(kernelDrops)} packets were lost before they could be read.`);
  const labelled = Object.entries(labels ?? {}).map(([label, count]) => `${label} ${formatCount(count)}`);
  if (labels) lines.push(`Labels: ${labelled.join(", ")}.`);
  return lines.join("\n");
}

async function run(inputs: string[], { interface: link, filter, home, json, ...flags }: Flags): Promise<void> {
  if (link !== undefined && inputs.length > 0) throw new InputError("give captures or -i, not both");
  if (link === undefined && filter !== undefined)
    throw new InputError("--filter needs -i; filter a file with tcpdump -r");
  const toFile = flags.output !== undefined && flags.output !== "-";
  if (flags.output && toFile) await checkOutput(flags.output, [...inputs, flags.labels ?? []].flat());
  const summary = await writeFlows(link === undefined ? inputs : { interface: link, filter }, {
    ...interruptibleOptions(),
    ...flags,
    home: home?.map(Network.parse),
    format: json && !toFile ? "jsonl" : undefined,
  });
  if (json && toFile) printResult(JSON.stringify(summary));
  else printNotice(describe(summary));
}

export default function define(command: Command): void {
  const addRanges = (text: string, earlier: string[] = []): string[] => [...earlier, ...text.split(",")];
  command
    .argument("[inputs...]", "pcap or pcapng files, folders of them, or - for standard input")
    .option("-i, --interface <name>", "capture from this interface until Ctrl-C")
    .option("-f, --filter <expression>", "with -i, capture only what this tcpdump filter matches")
    .option("-o, --output <file>", "write .csv, .csv.gz, .jsonl or .parquet (default: CSV on standard output)")
    .addOption(new Option("--profile <name>", "the columns and their meaning").choices(ROW_PROFILES).default("weir"))
    .option("--labels <rules>", "a CSV file of rules: label, src_ip, dst_ip, src_port, dst_port, protocol, start, end")
    .option("--home <cidr>", "with host-windows, only targets in this network (repeatable)", addRanges)
    .option("--max-flows <count>", `flows held at once (default: ${DEFAULT_MAX_FLOWS})`, Number)
    .option("--json", "rows as JSON Lines; with -o, the summary as JSON")
    .action(run);
}
