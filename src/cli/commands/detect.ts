import type { Command } from "commander";
import { Detection } from "../../run/detection.ts";
import {
  addBlockFlags,
  addFirewallTableFlag,
  addInputFlags,
  addIntelFlag,
  addMemoryFlag,
  addMetricsFlag,
  addModelFlag,
  addOutputFlags,
  addProtectionFlags,
  addRetentionFlags,
  inputFrom,
} from "../detect-flags.ts";
import { type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { runAsService } from "../service.ts";
import { interruptibleOptions, outliveStandardOutput, printNotice } from "../terminal.ts";
import { addUpstreamFlags } from "../upstream-flags.ts";
import { reportPrinter } from "../views/report-printer.ts";
import { formatDetectionSummary } from "../views/run-summary.ts";

async function detect(inputs: string[], given: SettingFlags): Promise<void> {
  const { input, settings, flags } = await inputFrom(inputs, given);
  const { onReport, flush } = reportPrinter(flags.json, input);
  const detection = new Detection(input, settings, { ...interruptibleOptions(), onReport });
  const { store, eve, webhook, syslog, metrics, block, upstream } = settings;
  if (store || eve || webhook || syslog || metrics || block || upstream) outliveStandardOutput();
  if (input.live) {
    runAsService("Reloaded the model and the lists, and reopened the logs.", () =>
      detection.reload(() => settingsFrom(flags)),
    );
  }
  printNotice(formatDetectionSummary(await detection.run().finally(flush)));
}

export default function define(command: Command): void {
  addInputFlags(command.optionsGroup("Input:"));
  addMemoryFlag(addIntelFlag(addModelFlag(command.optionsGroup("Detection:"))));
  command.option("--threads <count>", "1 keeps large files and pipes to one core (default: 2)", Number);
  addMetricsFlag(addOutputFlags(command.optionsGroup("Output:")));
  addFirewallTableFlag(addProtectionFlags(addBlockFlags(command.optionsGroup("Blocking:"))));
  addRetentionFlags(command.optionsGroup("Configuration and store:"));
  command.option("--keep-packets <count>", "store this many of each incident's packets, with their payloads", Number);
  addUpstreamFlags(command.optionsGroup("BGP:"));
  command.action(detect);
}
