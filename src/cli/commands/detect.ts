import type { Command } from "commander";
import { Detection } from "../../run/detection.ts";
import {
  addInputFlags,
  addIntelFlag,
  addMemoryFlag,
  addMetricsFlag,
  addModelFlag,
  addProtectionFlags,
  addResponseFlags,
  addTableFlag,
  inputFrom,
} from "../detect-flags.ts";
import { type SettingFlags, settingsFrom } from "../detect-settings.ts";
import { runAsService } from "../service.ts";
import { interruptibleOptions, outliveStandardOutput, printNotice } from "../terminal.ts";
import { addUpstreamFlags } from "../upstream-flags.ts";
import { formatDetectionSummary } from "../views/incidents.ts";
import { reportPrinter } from "../views/report-printer.ts";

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
  for (const add of [
    addInputFlags,
    addModelFlag,
    addIntelFlag,
    addMemoryFlag,
    addResponseFlags,
    addProtectionFlags,
    addTableFlag,
    addUpstreamFlags,
    addMetricsFlag,
  ])
    add(command);
  command
    .option("--threads <count>", "1 keeps large files and pipes to one core (default: 2)", Number)
    .option(
      "--keep-packets <count>",
      "keep this many of each incident's packets, payloads and all, in the store",
      Number,
    )
    .action(detect);
}
