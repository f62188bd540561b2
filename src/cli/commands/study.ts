import { Argument, type Command, Option } from "commander";
import { runStudy, STUDY_NAMES, type StudyOptions } from "../../studies/run-study.ts";
import { addReportFlags, checkReportOutputs, present, type ReportFlags } from "../report-flags.ts";
import { interruptibleOptions } from "../terminal.ts";
import { addSeedFlags } from "../training-flags.ts";

interface Flags extends ReportFlags, Pick<StudyOptions, "data" | "seed" | "threads"> {
  quick?: boolean;
  full?: boolean;
}

async function study(name: string, flags: Flags): Promise<void> {
  await checkReportOutputs(flags, [flags.data]);
  const size = flags.quick ? "quick" : flags.full ? "full" : "default";
  const { report, ...result } = await runStudy(name, { ...flags, ...interruptibleOptions(), size });
  await present(result, report, flags);
}

export default function define(command: Command): void {
  command
    .addArgument(new Argument("<name>", "the paper to rerun").choices(STUDY_NAMES))
    .requiredOption("--data <folder>", "holds the data sets, at any depth, as their publishers distribute them")
    .addOption(new Option("--quick", "small samples and one seed, to see that it runs").conflicts("full"))
    .option("--full", "cut nothing, which can take hours");
  addReportFlags(addSeedFlags(command)).action(study);
}
