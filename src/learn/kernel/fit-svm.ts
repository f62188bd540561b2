import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { runInWorker, threadCount } from "../../core/workers.ts";
import { featureRows } from "../../model/features.ts";
import { Expansion } from "../../model/kernel/expansion.ts";
import { choosePivots } from "../../model/kernel/row-writer.ts";
import { dot, linearDecisions, outputAgainst, radialDecisions, type SvmParts } from "../../model/kernel/svm.ts";
import type { Scaler } from "../../model/scaler.ts";
import { countCodes, gather, rowsWhere } from "../../table/arrays.ts";
import type { DistinctSet } from "./distinct-set.ts";
import { fitPairs, type PairFit } from "./fit-pairs.ts";
import { createJob, type SvmJob, type SvmOptions } from "./svm-job.ts";

/** Rows that repay starting one more thread. */
const ROWS_PER_THREAD = 2000;

async function fitAllPairs(job: SvmJob, run: RunOptions): Promise<PairFit[]> {
  const total = job.pairs.length;
  const stop = () => Atomics.store(job.stopped, 0, 1);
  const helpers = job.workspaces
    .slice(1)
    .map((_, index) => runInWorker<PairFit[]>("svm", "help", { job, thread: index + 1 }));
  const helped = Promise.all(helpers);
  helped.catch(stop);
  const pace = pacer(run.signal);
  let reported = -1;
  const report = (done: number): void => {
    if (done > reported) run.onProgress?.({ task: "Fitting pairs of classes", done, total });
    reported = done;
  };
  run.signal?.addEventListener("abort", stop);
  try {
    const fits = await fitPairs(job, 0, () => {
      report(Math.max(0, Math.min(total, Atomics.load(job.claimed, 0)) - job.workspaces.length));
      return pace();
    });
    if (fits.length < total || Atomics.load(job.stopped, 0)) fits.push(...(await helped).flat());
    run.signal?.throwIfAborted();
    report(total);
    return fits.sort((a, b) => a.pair - b.pair);
  } finally {
    run.signal?.removeEventListener("abort", stop);
    stop();
  }
}

/** Keeps the rows that any pair's machine leans on. */
function supportVectors(set: DistinctSet, scaler: Scaler, job: SvmJob, fits: readonly PairFit[]): Expansion {
  const { sizes, classes, features, labels } = set;
  const starts = Array.from(classes, (label) => labels.indexOf(label));
  const coefficients = Array.from(sizes.subarray(1), () => new Float32Array(features.rows));
  for (const { pair, solution } of fits) {
    const [first, second] = job.pairs[pair];
    coefficients[outputAgainst(first, second)].set(solution.subarray(0, sizes[first]), starts[first]);
    coefficients[outputAgainst(second, first)].set(solution.subarray(sizes[first]), starts[second]);
  }
  const support = rowsWhere(features.rows, (row) => coefficients.some((values) => values[row] !== 0));
  const perClass = countCodes(gather(labels, support), Math.max(...classes) + 1);
  return new Expansion({
    kept: { scaler, features: featureRows(features, support) },
    gamma: job.gamma,
    segments: classes.map((label) => perClass[label]),
    coefficients: coefficients.map((values) => gather(values, support)),
  });
}

export async function fitSvm(
  set: DistinctSet,
  scaler: Scaler,
  options: SvmOptions,
  run: RunOptions,
): Promise<SvmParts> {
  const pivots = choosePivots(scaler, set.features);
  const threads = Math.min(threadCount(run), Math.ceil(set.features.rows / ROWS_PER_THREAD));
  const job = createJob(set, scaler, pivots, options, threads);
  const fits = await fitAllPairs(job, run);
  const unfinished = fits.filter((fit) => !fit.converged).length;
  if (unfinished > 0) {
    run.onNotice?.(
      `The SVM stopped short of its tolerance on ${unfinished} of ${fits.length} pairs of classes; a smaller c converges sooner.`,
    );
  }
  const radial = options.gamma > 0;
  const planes = fits.map((fit) => fit.solution);
  // A plane was fitted to rows less the pivots, and will meet whole rows.
  const interceptOf = (fit: PairFit): number => fit.intercept - (radial ? 0 : dot(fit.solution, pivots));
  return {
    classes: set.classes,
    decisions: radial ? radialDecisions(supportVectors(set, scaler, job, fits)) : linearDecisions(scaler, planes),
    slopes: Float32Array.from(fits, (fit) => fit.slope),
    offsets: Float32Array.from(fits, (fit) => fit.slope * interceptOf(fit) + fit.offset),
  };
}
