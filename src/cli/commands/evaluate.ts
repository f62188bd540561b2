import { type Command, Option } from "commander";
import { type EvaluateOptions, evaluateModel } from "../../evaluate/evaluate-model.ts";
import { evaluationReport } from "../../evaluate/report/evaluation-report.ts";
import { readTableFor } from "../../learn/apply.ts";
import { loadModel } from "../../model/model-file.ts";
import { checkOutput } from "../check-output.ts";
import { addReportFlags, present, type ReportFlags, share } from "../report-flags.ts";
import { interruptibleOptions } from "../terminal.ts";

interface Flags extends ReportFlags, EvaluateOptions {}

async function evaluate(path: string, tables: string[], flags: Flags): Promise<void> {
  if (flags.report !== undefined) await checkOutput(flags.report, [path, ...tables]);
  const options = { ...flags, ...interruptibleOptions() };
  const model = await loadModel(path);
  const evaluation = await evaluateModel(model, await readTableFor(model, tables, options), options);
  await present(evaluation, evaluationReport(evaluation), flags);
}

export default function define(command: Command): void {
  command
    .argument("<model>", "a file from `weir train`")
    .argument("<table...>", "labelled tables or folders of them, read as one")
    .option("--label <column>", "the column that holds the class (default: as in training)")
    .option("--normal <label>", 'the label that means "no attack" (default: found by its name)')
    .addOption(new Option("--binary", "score attack against normal only").conflicts("families"))
    .option("--families", "score by the attack families of a known data set")
    .option("--false-alarm-rates <rates>", "report recall at these limits (default: 0.1%,1%)", (text) =>
      text.split(",").map(share),
    );
  addReportFlags(command).action(evaluate);
}
