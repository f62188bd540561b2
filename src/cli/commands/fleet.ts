import type { Command } from "commander";
import type { Counters } from "../../core/counters.ts";
import { InputError } from "../../core/errors.ts";
import { countOf } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import { initFleet, runFleetCollector, runFleetDetector, runFleetEnforcer, runFleetSensor } from "../../fleet/index.ts";
import {
  DEFAULT_BUFFER_MB,
  DEFAULT_CHECKPOINT,
  DEFAULT_LEAST_EVIDENCE,
  DEFAULT_PARTITIONS,
  DEFAULT_SENSOR_TIMEOUT,
  DEFAULT_SERVER,
  DEFAULT_STORAGE_MB,
  type FleetLayoutSettings,
  type FleetResponseOptions,
} from "../../fleet/settings.ts";
import { warnOfHiddenAttacks } from "../../respond/coverage.ts";
import {
  addBlockFlags,
  addFirewallTableFlag,
  addInputFlags,
  addMemoryFlag,
  addMetricsFlag,
  addModelFlag,
  addOutputFlags,
  addProtectionFlags,
  addRetentionFlags,
  inputFrom,
} from "../detect-flags.ts";
import { addConfigFlag, type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { wordList } from "../list-values.ts";
import { runAsService } from "../service.ts";
import { interruptibleOptions, outliveStandardOutput, printNotice, printResult, terminalOptions } from "../terminal.ts";
import { addUpstreamFlags } from "../upstream-flags.ts";
import { reportPrinter } from "../views/report-printer.ts";
import { formatLosses } from "../views/run-summary.ts";

function parsePartitions(text: string, earlier: number[] = []): number[] {
  const chosen = text.split(",").flatMap((part) => {
    const [, first, last = first] = /^(\d{1,3})(?:-(\d{1,3}))?$/.exec(part.trim()) ?? [];
    if (!(Number(first) <= Number(last))) throw new InputError(`--partitions: write "${text}" like 0,1 or 4-7`);
    return Array.from({ length: Number(last) - Number(first) + 1 }, (_, at) => Number(first) + at);
  });
  return [...earlier, ...chosen];
}

function printSummary(sentence: string, counters: Counters, json = false): void {
  if (json) printResult(jsonLine(counters));
  printNotice([sentence, ...formatLosses(counters), ...warnOfHiddenAttacks(counters)].join("\n"));
}

function reloadingOptions(flags: SettingFlags): FleetResponseOptions {
  const onReady: FleetResponseOptions["onReady"] = (controls) =>
    runAsService("Reloaded the allow list, and reopened the logs.", async () => {
      controls.reopenLogs();
      const settings = await settingsFrom(flags);
      controls.protect(settings);
      await controls.openGeoip(settings);
    });
  return { ...interruptibleOptions(), onReady };
}

async function init(flags: FleetLayoutSettings & { json?: boolean }): Promise<void> {
  const layout = await initFleet(flags, terminalOptions());
  const sentence = `The fleet has ${countOf(layout.partitions, "partition")} and a sensor timeout of ${layout.patienceSeconds} s.`;
  printResult(flags.json ? jsonLine(layout) : sentence);
}

async function sensor(inputs: string[], flags: SettingFlags): Promise<void> {
  const { input, settings } = await inputFrom(inputs, flags);
  const counters = await runFleetSensor(input, settings, interruptibleOptions());
  printSummary(
    `Sent ${countOf(counters.sentWindows, "window")} in ${countOf(counters.sentBytes, "byte")}.`,
    counters,
    flags.json,
  );
}

async function detector(flags: SettingFlags): Promise<void> {
  const counters = await runFleetDetector(await settingsFrom(flags), interruptibleOptions());
  printSummary(`Received ${countOf(counters.receivedWindows, "window")}.`, counters, flags.json);
}

async function collect(flags: SettingFlags): Promise<void> {
  outliveStandardOutput();
  const { onReport, flush } = reportPrinter(flags.json);
  const counters = await runFleetCollector(await settingsFrom(flags), { ...reloadingOptions(flags), onReport }).finally(
    flush,
  );
  printSummary(`Collected ${countOf(counters.incidents, "incident")}.`, counters);
}

async function enforce(flags: SettingFlags): Promise<void> {
  const counters = await runFleetEnforcer(await settingsFrom(flags), reloadingOptions(flags));
  printSummary(`Left ${countOf(counters.activeBlocks, "block")} in force.`, counters, flags.json);
}

function addConnectionFlags(command: Command): Command {
  const server = command.createOption("--server <urls>", `the NATS server (default: ${DEFAULT_SERVER})`);
  return command
    .addOption(server.env("WEIR_FLEET_SERVER"))
    .option("--creds <file>", "NATS credentials or an NKey seed")
    .option("--tls-ca <file>", "trust this certificate authority")
    .option("--tls-cert <file>", "a client certificate")
    .option("--tls-key <file>", "its private key");
}

export default function define(command: Command): void {
  const subcommand = (name: string, summary: string): Command =>
    addConnectionFlags(command.command(name).description(summary));
  const member = (name: string, summary: string): Command =>
    addMetricsFlag(subcommand(name, summary)).option(
      "--name <name>",
      "this machine's name in the fleet (default: its host name)",
    );
  const countersFlag = ["--json", "print the final counters as JSON"] as const;

  subcommand("init", "make the fleet's streams and buckets on the server")
    .option("--partitions <n>", `the most detectors that can share the work (default: ${DEFAULT_PARTITIONS})`, Number)
    .option(
      "--sensor-timeout, --patience <duration>",
      `how long to wait for a silent or late sensor (default: ${DEFAULT_SENSOR_TIMEOUT})`,
    )
    .option("--replicas <n>", "copies to keep in a NATS cluster (default: 1)", Number)
    .option(
      "--storage <megabytes>",
      `the server's storage for window summaries (default: ${DEFAULT_STORAGE_MB})`,
      Number,
    )
    .option("--json", "print the layout as JSON")
    .action(init);
  addConfigFlag(addMemoryFlag(addInputFlags(member("sensor", "summarise traffic for the fleet"))))
    .option("--proxies <cidr>", "trust these proxies' forwarded-for addresses", wordList)
    .option(
      "--least-evidence <share>",
      `send only windows with this share of the traffic needed for scoring (default: ${DEFAULT_LEAST_EVIDENCE})`,
      Number,
    )
    .option(
      "--buffer <megabytes>",
      `the send buffer for when the server is unreachable (default: ${DEFAULT_BUFFER_MB})`,
      Number,
    )
    .option("--group <name>", "judge this recording together with others of the same group")
    .option("--group-size <n>", "how many sensors the group has", Number)
    .option(...countersFlag)
    .action(sensor);
  addConfigFlag(addMemoryFlag(addModelFlag(member("detector", "merge the sensors' summaries and publish incidents"))))
    .option("--partitions <list>", "judge only these, like 0,1 or 4-7 (default: all)", parsePartitions)
    .option("--checkpoint <duration>", `how often to save a checkpoint (default: ${DEFAULT_CHECKPOINT})`)
    .option(...countersFlag)
    .action(detector);
  const collector = addOutputFlags(member("collect", "store and report the fleet's incidents, and decide its blocks"));
  addUpstreamFlags(addRetentionFlags(addProtectionFlags(addBlockFlags(collector))))
    .option("--home <cidr>", "the networks that --upstream may announce for", wordList)
    .action(collect);
  addFirewallTableFlag(
    addRetentionFlags(addProtectionFlags(member("enforce", "apply the fleet's blocks to this host's firewall"))),
  )
    .option(...countersFlag)
    .action(enforce);
}
