import type { Command } from "commander";
import { expandInputs } from "../../core/expand-inputs.ts";
import { peekInput } from "../../core/input.ts";
import { jsonLine } from "../../core/json-line.ts";
import { isCapture } from "../../input/packets/formats/recognise.ts";
import { startsLikeModel } from "../../model/container.ts";
import type { LabelChoice } from "../../table/label-rules.ts";
import { printResult, terminalOptions } from "../terminal.ts";
import { addLabelFlags } from "../training-flags.ts";

interface Flags extends LabelChoice {
  json?: boolean;
}

type Inspection = Promise<[description: object, text: string]>;

async function inspectCapture(inputs: string[]): Inspection {
  const { describeCapture } = await import("../../input/packets/describe-capture.ts");
  const description = await describeCapture(inputs, terminalOptions());
  return [{ type: "capture", ...description }, (await import("../views/capture.ts")).formatCapture(description)];
}

async function inspectModel(path: string): Inspection {
  const { loadModel } = await import("../../model/model-file.ts");
  const { describeModel } = await import("../../model/describe-model.ts");
  const description = describeModel(await loadModel(path));
  return [description, (await import("../views/model.ts")).formatModel(description)];
}

async function inspectTable(inputs: string[], flags: Flags): Inspection {
  const { readTable } = await import("../../table/read-table.ts");
  const { describeTable } = await import("../../table/describe-table.ts");
  const description = describeTable(await readTable(inputs, terminalOptions()), { ...flags, ...terminalOptions() });
  return [description, (await import("../views/table.ts")).formatTable(description)];
}

async function inspect(inputs: string[], flags: Flags): Inspection {
  const paths = await expandInputs(inputs);
  for (const path of paths) {
    const head = await peekInput(path);
    if (isCapture(head)) return inspectCapture(inputs);
    if (startsLikeModel(head) && paths.length === 1) return inspectModel(path);
  }
  return inspectTable(inputs, flags);
}

export default function define(command: Command): void {
  command.argument("<file...>", "a model, or captures or tables (or folders of them) to describe as one");
  addLabelFlags(command)
    .option("--json", "print JSON")
    .action(async (inputs: string[], flags: Flags) => {
      const [description, text] = await inspect(inputs, flags);
      printResult(flags.json ? jsonLine(description) : text);
    });
}
