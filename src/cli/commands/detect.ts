import type { Command } from "commander";
import { isPresent } from "../../capture/live/read-pipe.ts";
import { Detection } from "../../respond/detection.ts";
import { toEveLine } from "../../respond/eve.ts";
import type { IncidentReport } from "../../respond/report.ts";
import { DEFAULT_BLOCK_TIME, DEFAULT_RETENTION, DEFAULT_TABLE } from "../../respond/settings.ts";
import { chooseTrafficInput } from "../../respond/traffic-input.ts";
import { addStoreFlags, collectRanges, type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { addRecordFlags, withFollowed } from "../record-flags.ts";
import { interruptibleOptions, printNotice, printResult } from "../terminal.ts";
import { formatDetectionSummary, IncidentTable } from "../views/incidents.ts";

function runAsService(detection: Detection, flags: SettingFlags): void {
  process.on("SIGHUP", () =>
    detection
      .reload(() => settingsFrom(flags))
      .then(
        () => printNotice("Reloaded the model and the allow list, and reopened the logs."),
        (error) => printNotice(`The reload failed, and detection goes on: ${error.message}`),
      ),
  );
  // Output that is redirected to a full disk must not end the watch.
  for (const stream of [process.stdout, process.stderr]) {
    const handlers = stream.listeners("error");
    stream.removeAllListeners("error").on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOSPC") for (const handle of handlers) handle(error);
    });
  }
}

async function detect(inputs: string[], given: SettingFlags): Promise<void> {
  const [paths, flags] = withFollowed(inputs, given);
  const settings = await settingsFrom(flags);
  // An input named on the command line takes the place of the configuration file's.
  const { interface: link, follow, listen } = flags;
  const named = paths.length > 0 || link || follow || listen;
  const filter = link ? settings.filter : flags.filter;
  const input = chooseTrafficInput(paths, named ? { ...settings, interface: link, filter, follow, listen } : settings);
  const table = new IncidentTable(printResult, process.stdout.columns);
  const onReport = (report: IncidentReport): void =>
    flags.json ? printResult(toEveLine(report)) : table.add(report, input.live && isPresent(report.incident.end));
  const detection = new Detection(input, settings, { ...interruptibleOptions(), onReport });
  if (input.live) runAsService(detection, flags);
  printNotice(formatDetectionSummary(await detection.run().finally(() => table.flush())));
}

export default function define(command: Command): void {
  command
    .argument("[inputs...]", "captures or flow logs, folders of them, or - for standard input")
    .option("-i, --interface <name>", "watch a network interface")
    .option("-f, --filter <expression>", "capture filter for -i, as tcpdump takes")
    .option("--model <file>", "use this model in place of the bundled one")
    .option("--home <cidr>", "report only attacks on these networks", collectRanges)
    .option("--json", "print EVE records, one per line")
    .option("--eve <file>", "append EVE records to a file")
    .option("--block", "block attackers in live traffic with nftables")
    .option("--no-block", "only report, whatever the configuration file says")
    .option("--allow <cidr>", "never block these addresses", collectRanges)
    .option("--proxies <cidr>", "proxies, CDN ranges and load balancers, never blocked", collectRanges)
    .option("--block-time <duration>", `how long a block outlasts the attack (default: ${DEFAULT_BLOCK_TIME})`)
    .option("--block-unproven", "also block sources whose address may be forged")
    .option("--table <name>", `the nftables table that Weir owns (default: ${DEFAULT_TABLE})`);
  addStoreFlags(addRecordFlags(command))
    .option("--retention <duration>", `how long the store keeps records (default: ${DEFAULT_RETENTION})`)
    .option("--webhook <url>", "post each EVE record here")
    .option("--metrics <[host:]port>", "serve Prometheus metrics, on loopback unless a host is given")
    .action(detect);
}
