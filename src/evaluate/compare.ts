import { InputError, isInputError } from "../core/errors.ts";
import type { RunOptions } from "../core/run-options.ts";
import { withNormalLabels } from "../learn/anomaly/anomaly-class.ts";
import { type Candidate, type GridPoint, gridPoints, parseCandidates } from "../learn/candidates.ts";
import { innerFolds, searchGrid } from "../learn/cross-fit.ts";
import { FitSeries } from "../learn/fit-series.ts";
import type { FitContext, TrainingSet } from "../learn/learner.ts";
import { chosenLearner } from "../learn/pipeline.ts";
import { type PreparedTable, type PrepareOptions, prepareRows } from "../learn/prepare.ts";
import { fitModel } from "../learn/train.ts";
import { trainingColumns, trainingRows } from "../learn/training-set.ts";
import type { Criterion } from "../metrics/scores.ts";
import { spreadOf } from "../metrics/spread.ts";
import type { Model } from "../model/model.ts";
import { listNames, nameFinder } from "../table/column-names.ts";
import { kindsColumn } from "../table/labels.ts";
import type { Table } from "../table/table.ts";
import { assess } from "./assessment.ts";
import { type Comparison, type ComparisonEntry, CRITERION_FIGURES } from "./comparison.ts";
import { areUnequal, type Evidence, estimateFigures, pairedTests, weighFolds } from "./estimates.ts";
import { historyOf, rankImportances } from "./evaluate-model.ts";
import { assessedFigures, mapFigures } from "./figures.ts";
import { MAJORITY_BASELINE } from "./majority.ts";
import { attackOrNormal } from "./outcome.ts";
import { isShuffled, type Protocol } from "./protocol.ts";
import { planTrials, type Trial } from "./trials.ts";

/** Picks features, by index, from the training rows of one split. */
export type FeatureChooser = (training: TrainingSet, context: FitContext) => Promise<readonly number[]>;

export interface ComparedCandidate extends Candidate {
  /**
   * It sees only these columns. A chooser runs once in each split for all candidates that share it, before any
   * search and outside their fit time.
   */
  readonly columns?: readonly string[] | FeatureChooser;
}

export interface CompareOptions extends PrepareOptions, Protocol {
  /** Candidates, or a list like `forest(trees=50),boosting(leaves=31|63)`. */
  learners: string | readonly ComparedCandidate[];
  /** Train on the whole table and test on this one, in place of a split. */
  test?: Table;
  /** Leave out the rows of `test` that repeat a training row. */
  dropRepeats?: boolean;
  /** Run everything this many times, each with a seed of its own. */
  repeats?: number;
  seed?: number;
  /** Each learner's threshold is fitted for this rate, inside each training part. */
  falseAlarmRate?: number;
  /** Search each grid inside every training part, and report the search as one entry. */
  nested?: boolean;
  /** The folds of that search; 3 by default. */
  innerFolds?: number;
  /** What a search maximises and what makes an entry the best; MCC by default. */
  criterion?: Criterion;
  /** Changes each training part before any learner sees it. Test rows are never touched. */
  resample?: (data: TrainingSet, seed: number) => TrainingSet;
}

/** What becomes one entry: a single grid point, or all of a grid for a nested search. */
interface Contender {
  readonly name: string;
  readonly candidate: string;
  readonly points: readonly GridPoint[];
  readonly columns?: ComparedCandidate["columns"];
}

const INNER_FOLDS = 3;

async function contendersOf({ columns, ...given }: ComparedCandidate, nested = false): Promise<Contender[]> {
  const candidate = given.name ?? (await chosenLearner(given)).name;
  const points = await gridPoints({ ...given, name: candidate });
  if (nested && points.length > 1) return [{ name: `${candidate} (tuned)`, candidate, points, columns }];
  return points.map((point) => ({ name: `${candidate} ${point.label}`.trim(), candidate, points: [point], columns }));
}

function namedFeatures(prepared: PreparedTable, names: readonly string[]): number[] {
  const indices = names.map(nameFinder(prepared.columns.map(({ name }) => name)));
  const absent = names.filter((_, at) => indices[at] < 0);
  if (absent.length > 0) throw new InputError(`${prepared.source} has no feature called ${listNames(absent)}`);
  return indices;
}

function withFeatures(prepared: PreparedTable, indices: readonly number[]): PreparedTable {
  const columns = indices.map((index) => prepared.columns[index]);
  return { ...prepared, columns, data: trainingColumns(prepared.data, indices) };
}

/** Over all of the table's columns, since each fold may select others. */
function columnShares({ columns }: PreparedTable, model: Model): number[] | undefined {
  const { importances } = model.predictor;
  return importances && columns.map((column) => importances[model.columns.indexOf(column)] ?? 0);
}

class Comparer {
  /** For each entry so far, what each repeat showed. */
  readonly evidence = new Map<string, readonly Evidence[]>();
  private readonly choices = new Map<FeatureChooser, Map<Trial, readonly number[]>>();

  constructor(
    private readonly prepared: PreparedTable,
    private readonly trials: readonly Trial[],
    private readonly scoring: Pick<Comparison, "pooled" | "binary">,
    private readonly series: FitSeries,
    private readonly options: CompareOptions,
  ) {}

  /** One contender that cannot be fitted must not cost the others their results. */
  async entries(contenders: readonly Contender[]): Promise<Pick<Comparison, "entries" | "failures">> {
    const entries: ComparisonEntry[] = [];
    const failures: Comparison["failures"][number][] = [];
    for (const contender of contenders) {
      try {
        entries.push(await this.entry(contender));
      } catch (error) {
        if (!isInputError(error)) throw error;
        failures.push({ name: contender.name, reason: error.message });
        if (contenders.length > 1) this.options.onNotice?.(`${contender.name} is left out: ${error.message}`);
      }
    }
    if (entries.length === 0) throw new InputError(`${failures[0].name}: ${failures[0].reason}`);
    return { entries, failures };
  }

  async entry(contender: Contender): Promise<ComparisonEntry> {
    const { name, candidate, points } = contender;
    const { trials, scoring } = this;
    const runs: Awaited<ReturnType<Comparer["run"]>>[] = [];
    for (const trial of trials) runs.push(await this.run(contender, trial));
    const repeats = [...new Set(trials.map(({ repeat }) => repeat))].map((repeat) =>
      weighFolds(
        runs.filter((_, at) => trials[at].repeat === repeat),
        scoring.pooled,
      ),
    );
    this.evidence.set(name, repeats);
    const shares = runs.flatMap(({ importances }) => (importances ? [importances] : []));
    const meanShares = shares[0]?.map((_, at) => spreadOf(shares.map((fold) => fold[at])).mean);
    return {
      name,
      candidate,
      point: points.length === 1 ? points[0].values : {},
      chosen: points.length > 1 ? runs.map(({ chosen }) => chosen) : undefined,
      figures: mapFigures((figure) => spreadOf(runs.map(({ figures }) => figures[figure]))),
      estimates: estimateFigures(repeats, trials),
      pooled: repeats[0].pooled,
      importances: rankImportances(this.prepared.columns, meanShares),
      history: runs[0].history,
    };
  }

  private async choose({ points }: Contender, data: TrainingSet, seed: number, run: RunOptions): Promise<GridPoint> {
    if (points.length === 1) return points[0];
    const { split, criterion = "mcc", innerFolds: count = INNER_FOLDS } = this.options;
    const folds = innerFolds(data, count, { mode: split === "random" ? split : undefined, seed });
    return searchGrid(data, points, {
      folds,
      criterion,
      seed,
      series: new FitSeries(points.length * folds.length, run),
    });
  }

  /** The training rows of a split, in the contender's columns. */
  private async trainingPart({ columns }: Contender, trial: Trial, run: RunOptions): Promise<PreparedTable> {
    const { prepared } = this;
    const part = { ...prepared, data: trial.train ? trainingRows(prepared.data, trial.train) : prepared.data };
    if (!columns) return part;
    if (typeof columns !== "function") return withFeatures(part, namedFeatures(part, columns));
    const choices = this.choices.get(columns) ?? new Map<Trial, readonly number[]>();
    const chosen = choices.get(trial) ?? (await columns(part.data, { ...run, seed: trial.seed }));
    this.choices.set(columns, choices.set(trial, chosen));
    return withFeatures(part, chosen);
  }

  private async run(contender: Contender, trial: Trial) {
    const run = await this.series.next(`${contender.name}, ${trial.name}`);
    const { seed } = trial;
    const prepared = await this.trainingPart(contender, trial, run);
    const data = this.options.resample?.(prepared.data, seed) ?? prepared.data;
    const start = performance.now();
    const { candidate, label } = await this.choose(contender, data, seed, run);
    const onNotice = (notice: string) => run.onNotice?.(`${contender.name}: ${notice}`);
    const falseAlarmRate = candidate.learner === MAJORITY_BASELINE.learner ? undefined : this.options.falseAlarmRate;
    const fitting = { ...candidate, ...run, onNotice, seed, falseAlarmRate, rememberRows: false };
    const model = await fitModel({ ...prepared, data }, fitting);
    const fitSeconds = (performance.now() - start) / 1000;
    const { outcome: named, predictSeconds } = await trial.test(model, run);
    const outcome = this.scoring.binary ? attackOrNormal(named) : named;
    const assessment = assess(outcome);
    const figures = { ...assessedFigures(assessment), features: model.columns.length, fitSeconds, predictSeconds };
    return {
      outcome,
      assessment,
      figures,
      chosen: label,
      history: historyOf(model),
      importances: columnShares(this.prepared, model),
    };
  }
}

/** Fits and tests every learner on the same splits. Steps such as selection and balancing see training rows only. */
export async function compareLearners(table: Table, options: CompareOptions): Promise<Comparison> {
  const { learners, nested, criterion = "mcc", split = "stratified" } = options;
  const candidates = typeof learners === "string" ? parseCandidates(learners) : learners;
  const contenders = (await Promise.all(candidates.map((candidate) => contendersOf(candidate, nested)))).flat();
  const names = contenders.map(({ name }) => name);
  if (names.length === 0) throw new InputError("name at least one learner to compare");
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice) throw new InputError(`"${twice}" is listed twice; remove one, or give each a name of its own`);

  const anomalies = (await Promise.all(candidates.map(chosenLearner))).map((learner) => learner.anomalies);
  const normalOnly = options.test !== undefined && anomalies.every((kind) => kind === "only");
  const label = options.label ?? (split === "family" && !options.labelFrom ? kindsColumn(table) : undefined);
  const prepared = prepareRows(
    normalOnly ? withNormalLabels(table, options) : table,
    { ...options, label },
    normalOnly,
  );
  const trials = planTrials(prepared, options);
  const scoring = {
    pooled: trials.some((trial, at) => at > 0 && trial.repeat === 1) && (!isShuffled(split) || areUnequal(trials)),
    // No model can name a family that it never saw, so there too the question is only whether a row is flagged.
    binary:
      split === "family" ||
      (prepared.normalClass !== undefined &&
        anomalies.some((kind) => kind === "only" || (kind && prepared.classes.length === 2))),
  };
  const series = new FitSeries((names.length + 1) * trials.length, options);
  const comparer = new Comparer(prepared, trials, scoring, series, options);
  // The baseline is quickest, so a test table that does not fit is refused before any long fit.
  const baseline = await comparer.entry((await contendersOf(MAJORITY_BASELINE))[0]);
  const { entries, failures } = await comparer.entries(contenders);
  const figure = CRITERION_FIGURES[criterion];
  const merit = ({ estimates }: ComparisonEntry): number => estimates[figure].value;
  const best = entries.reduce((leader, entry) => (merit(entry) > merit(leader) ? entry : leader)).name;
  const others = new Map([...comparer.evidence].filter(([name]) => name !== best && name !== baseline.name));
  return {
    source: table.source,
    sources: table.sources,
    dataSet: prepared.dataSet,
    rows: prepared.table.rows,
    split: options.test ? "test-table" : split,
    splits: trials.map(({ train, test, seed, ...summary }) => summary),
    ...scoring,
    criterion,
    best,
    pairedTests: pairedTests(others, comparer.evidence.get(best) ?? [], figure, trials),
    entries,
    baseline,
    failures,
  };
}
