import { basename } from "node:path";
import { InputError } from "../core/errors.ts";
import { expandInputs } from "../core/expand-inputs.ts";
import type { RunOptions } from "../core/run-options.ts";
import { noticingOnce } from "../learn/fit-series.ts";
import { DEFAULT_SEED } from "../learn/pipeline.ts";
import { capsule } from "./papers/capsule.ts";
import { fisherFcbf } from "./papers/fisher-fcbf.ts";
import { focalLoss } from "./papers/focal-loss.ts";
import { fusedForest } from "./papers/fused-forest.ts";
import { stacking } from "./papers/stacking.ts";
import type { Study } from "./runner.ts";
import { StudyLog, StudyRunner, type StudyRunnerSetup } from "./runner.ts";
import { findSource, readSource, readSourceFiles, type Source, type SourceFiles } from "./sources.ts";
import { PROTOCOL_NAMES, STUDY_SIZES, type StudyData, type StudyResult, type StudySize } from "./study.ts";
import { describeMissing, studyReport } from "./study-report.ts";

const STUDIES = new Map<string, Study>([
  ["fused-forest", fusedForest],
  ["fisher-fcbf", fisherFcbf],
  ["focal-loss", focalLoss],
  ["stacking", stacking],
  ["capsule", capsule],
]);
export const STUDY_NAMES = [...STUDIES.keys()];

export interface StudyOptions extends RunOptions {
  /** A folder that holds the data sets, at any depth, under the names that their publishers gave them. */
  data: string;
  size?: StudySize;
  seed?: number;
}

type Plan = Pick<StudyRunnerSetup, "size" | "seed" | "run">;

async function runOn(source: Source, files: SourceFiles, study: Study, plan: Plan, log: StudyLog) {
  const paths = [...files.main, ...files.test];
  const rows = await readSource(source, files, plan.run);
  const pooled = async () => (rows.test ? readSourceFiles(source, paths, plan.run) : rows.table);
  for (const protocol of ["paper", "strict"] as const) {
    plan.run.onNotice?.(`Running ${source.name} under ${PROTOCOL_NAMES[protocol]}.`);
    await study.run(new StudyRunner({ ...plan, source, protocol, rows, pooled }, log));
  }
  return {
    name: source.name,
    wanted: source.wanted,
    address: source.address,
    files: paths.map((path) => basename(path)),
    rows: rows.table.rows + (rows.test?.rows ?? 0),
    publishedRows: source.publishedRows,
    officialTest: rows.test !== undefined,
  };
}

/** Reruns one paper's experiment, under its own protocol and a strict one, on those of its data sets that are present. */
export async function runStudy(name: string, options: StudyOptions): Promise<StudyResult> {
  const { size = "default", seed = DEFAULT_SEED } = options;
  const study = STUDIES.get(name);
  if (!study) throw new InputError(`there is no study "${name}"; choose from ${STUDY_NAMES.join(", ")}`);
  if (!STUDY_SIZES.includes(size)) throw new InputError(`a study's size is one of ${STUDY_SIZES.join(", ")}`);
  const paths = await expandInputs([options.data]);
  const found = study.sources.map((source) => ({ source, files: findSource(source, paths) }));
  const missing = found.flatMap(({ source: { name, wanted, address }, files }) =>
    files ? [] : { name, wanted, address },
  );
  if (missing.length === found.length) {
    throw new InputError([`${options.data} holds no data for this study.`, ...missing.map(describeMissing)].join("\n"));
  }

  // A study prepares one table many times, and need say only once what it left out.
  const plan = { size, seed, run: noticingOnce(options) };
  const log = new StudyLog();
  const data: StudyData[] = [];
  for (const { source, files } of found) if (files) data.push(await runOn(source, files, study, plan, log));
  const { cuts, claims, experiments, selections, sections } = log;
  const result = { study: name, size, seed, data, missing, cuts: [...cuts], claims, experiments, selections };
  return { ...result, report: studyReport(study, result, sections) };
}
