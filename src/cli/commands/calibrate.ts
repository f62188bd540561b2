import type { Command } from "commander";
import { Network } from "../../core/address.ts";
import { formatCount } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import { printable } from "../../core/printable.ts";
import type { InputSettings } from "../../input/input-settings.ts";
import { inputOptions } from "../../input/input-settings.ts";
import { loadModel, saveModel } from "../../model/model-file.ts";
import { type Calibration, type CalibrationChange, calibrateDetector } from "../../run/calibrate.ts";
import { checkOutput } from "../check-output.ts";
import { collectRanges } from "../detect-settings.ts";
import { addRecordFileFlags } from "../record-flags.ts";
import { interruptibleOptions, printNotice, printResult } from "../terminal.ts";

interface Flags extends InputSettings {
  output: string;
  model?: string;
  home?: string[];
  json?: boolean;
}

const percent = (share = 0): string => `${Math.round(100 * share)}%`;

function describeChange(change: CalibrationChange): string[] {
  const { kind, score, thresholdBefore, thresholdAfter, foundBefore, foundAfter, allowed } = change;
  const heading = `${kind}: the site's traffic scored up to ${score.toFixed(2)}.`;
  if (allowed.length === 0) {
    const cost = `finds ${percent(foundAfter)} of such attacks in place of ${percent(foundBefore)}`;
    return [heading, `  The threshold goes from ${thresholdBefore} to ${thresholdAfter}, which ${cost}.`];
  }
  const lines = allowed.map(
    ({ host, packetsPerMinute }) =>
      `  At ${host} it goes unreported up to ${formatCount(packetsPerMinute)} packets a minute.`,
  );
  return [heading, ...lines, "  Everywhere else, nothing is lost."];
}

function describe({ packets, windows, changes }: Calibration): string {
  const read = `Judged ${formatCount(windows)} windows of ${formatCount(packets)} packets.`;
  if (changes.length === 0) return `${read} The detector was already quiet, so no sensitivity was lost.`;
  const caution = "Check that each of these is ordinary traffic, and not an attack that the capture caught.";
  return [read, ...changes.flatMap(describeChange), caution].map(printable).join("\n");
}

async function calibrate(inputs: string[], flags: Flags): Promise<void> {
  await checkOutput(flags.output, inputs);
  const model = flags.model === undefined ? undefined : await loadModel(flags.model);
  const calibration = await calibrateDetector(inputs, {
    ...interruptibleOptions(),
    ...inputOptions(flags),
    model,
    home: flags.home?.map(Network.parse),
  });
  await saveModel(calibration.model, flags.output);
  printNotice(`Wrote ${flags.output}; use it with weir detect --model.`);
  printResult(flags.json ? jsonLine({ ...calibration, model: flags.output }) : describe(calibration));
}

export default function define(command: Command): void {
  addRecordFileFlags(command)
    .argument("<inputs...>", "captures or flow logs of the site's ordinary traffic, with no attacks in it")
    .requiredOption("-o, --output <model>", "the model file to write, for weir detect --model")
    .option("--model <file>", "start from this model in place of the bundled one")
    .option("--home <cidr>", "consider only traffic to these networks", collectRanges)
    .option("--json", "print the changes as JSON")
    .action(calibrate);
}
