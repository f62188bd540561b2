import type { Command } from "commander";
import { Network } from "../../core/address.ts";
import { countOf, formatCount } from "../../core/format-count.ts";
import { jsonLine } from "../../core/json-line.ts";
import { printable } from "../../core/printable.ts";
import type { InputSettings } from "../../input/input-settings.ts";
import { inputOptions } from "../../input/input-settings.ts";
import { loadModel, saveModel } from "../../model/model-file.ts";
import { type Calibration, type CalibrationChange, calibrateDetector } from "../../run/calibrate.ts";
import { checkOutput } from "../check-output.ts";
import { wordList } from "../list-values.ts";
import { addRecordFileFlags } from "../record-flags.ts";
import { interruptibleOptions, printNotice, printResult } from "../terminal.ts";

interface Flags extends InputSettings {
  output: string;
  model?: string;
  store?: string;
  home?: string[];
  proxies?: string[];
  json?: boolean;
}

function describeChange({ kind, score, allowed }: CalibrationChange): string[] {
  const lines = allowed.map(({ host, source, packetsPerMinute }) => {
    const limit = packetsPerMinute === undefined ? "" : ` up to ${formatCount(packetsPerMinute)} packets a minute`;
    return `  From ${source ?? "many sources at once"} to ${host} it goes unreported${limit}.`;
  });
  return [`${kind}: the site's traffic scored up to ${score.toFixed(2)}.`, ...lines];
}

function describeMarks({ falseAlarms, attacks, needRules, withheld }: NonNullable<Calibration["marked"]>): string {
  const read = `Learnt from ${countOf(falseAlarms, "false alarm")} and ${countOf(attacks, "marked attack")}.`;
  const left = `Left out ${countOf(withheld, "exemption")} that would hide a marked attack.`;
  const named = `Left out ${countOf(needRules, "false alarm")} about domains or lists; add the rule that weir incidents mark offers.`;
  return [read, withheld > 0 && left, needRules > 0 && named].filter(Boolean).join(" ");
}

function describe({ packets, windows, marked, changes }: Calibration, recorded: boolean): string {
  const judged = `Judged ${countOf(windows, "row")}${packets > 0 ? ` of ${countOf(packets, "packet")}` : ""}.`;
  const read = [recorded && judged, marked && describeMarks(marked)].filter(Boolean).join(" ");
  if (changes.length === 0) {
    return `${read} ${marked ? "Nothing new is exempt" : "The detector was already quiet"}, so no sensitivity was lost.`;
  }
  const check = " Check that each of these is ordinary traffic, and not an attack that the capture caught.";
  return [read, ...changes.flatMap(describeChange), `Nothing else is exempt.${recorded ? check : ""}`]
    .map(printable)
    .join("\n");
}

async function calibrate(inputs: string[], flags: Flags): Promise<void> {
  await checkOutput(flags.output, flags.store === undefined ? inputs : [...inputs, flags.store]);
  const model = flags.model === undefined ? undefined : await loadModel(flags.model);
  const calibration = await calibrateDetector(inputs, {
    ...interruptibleOptions(),
    ...inputOptions(flags),
    model,
    store: flags.store,
    proxies: flags.proxies?.map(Network.parse),
    home: flags.home?.map(Network.parse),
  });
  await saveModel(calibration.model, flags.output);
  printNotice(`Wrote ${flags.output}; use it with weir detect --model.`);
  printResult(
    flags.json ? jsonLine({ ...calibration, model: flags.output }) : describe(calibration, inputs.length > 0),
  );
}

export default function define(command: Command): void {
  addRecordFileFlags(command)
    .argument("[inputs...]", "captures or logs of the site's ordinary traffic, with no attacks in it")
    .requiredOption("-o, --output <model>", "the model file to write, for weir detect --model")
    .option("--store <file>", "learn from the incidents that are marked in this store")
    .option("--model <file>", "start from this model in place of the bundled one")
    .option("--home <cidr>", "consider only traffic to these networks", wordList)
    .option("--proxies <cidr>", "trust these proxies' forwarded-for addresses", wordList)
    .option("--json", "print the changes as JSON")
    .action(calibrate);
}
