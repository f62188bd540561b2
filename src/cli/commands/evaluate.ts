import { type Command, Option } from "commander";
import { type EvaluateOptions, evaluateModel } from "../../evaluate/evaluate-model.ts";
import { evaluationReport } from "../../evaluate/report/evaluation-report.ts";
import { readTableFor } from "../../learn/apply.ts";
import { loadModel } from "../../model/model-file.ts";
import { share } from "../number-values.ts";
import { addReportFlags, checkReportOutputs, present, type ReportFlags } from "../report-flags.ts";
import { interruptibleOptions } from "../terminal.ts";
import { addLabelFlags, addProfileFlag } from "../training-flags.ts";

interface Flags extends ReportFlags, EvaluateOptions {}

async function evaluate(path: string, tables: string[], flags: Flags): Promise<void> {
  await checkReportOutputs(flags, [path, ...tables]);
  const options = { ...flags, ...interruptibleOptions() };
  const model = await loadModel(path);
  const evaluation = await evaluateModel(model, await readTableFor(model, tables, options), options);
  await present(evaluation, evaluationReport(evaluation), flags);
}

export default function define(command: Command): void {
  command
    .argument("<model>", "a file from `weir train`")
    .argument("<table...>", "labelled tables or folders of them, read as one");
  addProfileFlag(addLabelFlags(command, "as in training"))
    .addOption(new Option("--binary", "score attack against normal only").conflicts("families"))
    .option("--families", "score by the attack families of a known data set")
    .option("--false-alarm-rates <rates>", "report recall at these limits (default: 0.1%,1%)", (text) =>
      text.split(",").map(share),
    );
  addReportFlags(command).action(evaluate);
}
