import { formatCount } from "../core/format-count.ts";
import type { RunOptions } from "../core/run-options.ts";
import { type ComparedCandidate, type CompareOptions, compareLearners } from "../evaluate/compare.ts";
import type { Comparison } from "../evaluate/comparison.ts";
import type { FigureName } from "../evaluate/figures.ts";
import type { ReportPart, ReportSection } from "../evaluate/report/report.ts";
import { prepareTable } from "../learn/prepare.ts";
import { type ColumnSelection, type SelectOptions, selectColumns } from "../learn/selection/select-columns.ts";
import { sampleRows } from "../metrics/sample.ts";
import { tableRows } from "../table/columns.ts";
import type { Table } from "../table/table.ts";
import type { Rows, Source } from "./sources.ts";
import {
  PROTOCOL_NAMES,
  type StudyClaim,
  type StudyExperiment,
  type StudyOutline,
  type StudyProtocol,
  type StudyResult,
  type StudySize,
  type Verdict,
} from "./study.ts";
import { experimentParts } from "./study-report.ts";

/** The row that every study has, to show what Weir's default does with the same rows. */
export const REFERENCE: ComparedCandidate = { name: "plain boosting (reference)", learner: "boosting" };
export const EVERY_ROW = Number.POSITIVE_INFINITY;

/** What the runners of one study write down. */
export class StudyLog {
  readonly cuts = new Set<string>();
  readonly claims: StudyClaim[] = [];
  readonly experiments: StudyExperiment[] = [];
  readonly selections: StudyResult["selections"][number][] = [];
  readonly sections: ReportSection[] = [];
}

export interface Study extends StudyOutline {
  /** Called for each protocol on each data set that is present. */
  run(runner: StudyRunner): Promise<void>;
}

export interface StudyRunnerSetup {
  readonly source: Source;
  readonly protocol: StudyProtocol;
  readonly size: StudySize;
  readonly seed: number;
  readonly run: RunOptions;
  /** The published parts as they are, and as one table. */
  readonly rows: Rows;
  pooled(): Promise<Table>;
}

export interface Experiment extends Omit<CompareOptions, "test" | "split"> {
  readonly title: string;
  readonly rows: Rows;
  /** The columns of its table. */
  readonly figures: readonly FigureName[];
  readonly reported?: StudyExperiment["reported"];
  readonly plots?: (comparison: Comparison) => ReportPart[];
}

/** Runs a study's steps on one data set under one protocol, and keeps what they find. */
export class StudyRunner {
  readonly source: Source;
  readonly strict: boolean;
  readonly seed: number;

  constructor(
    private readonly setup: StudyRunnerSetup,
    private readonly log: StudyLog,
  ) {
    this.source = setup.source;
    this.strict = setup.protocol === "strict";
    this.seed = setup.seed;
  }

  private get setting() {
    return { dataSet: this.source.name, protocol: this.setup.protocol };
  }

  private get options() {
    return { ...this.setup.run, ...this.source.classes, seed: this.seed };
  }

  /** The value for this run's size. `cut` words what is lost when that is not the full one. */
  sized<Value>(values: Record<StudySize, Value>, cut?: (value: Value, full: Value) => string): Value {
    const value = values[this.setup.size];
    if (cut && value !== values.full) this.log.cuts.add(cut(value, values.full));
    return value;
  }

  seeds(counts: Record<StudySize, number>, step: string): number {
    return this.sized(counts, (count, full) => `${step}: ${count} of ${full} seeds.`);
  }

  /** The official split under the strict protocol. Papers split afresh: the pooled parts, or the training part. */
  async rows(paperSplits: "pooled" | "training" = "pooled"): Promise<Rows> {
    const { rows, pooled } = this.setup;
    if (this.strict) return rows;
    return { table: paperSplits === "pooled" ? await pooled() : rows.table };
  }

  /** A sample of about the size given for this run. An official test set is sampled only in a quick run. */
  sample({ table, test }: Rows, limits: Record<Exclude<StudySize, "full">, number>, step: string): Rows {
    const limit = this.sized({ ...limits, full: EVERY_ROW });
    const thin = (whole: Table, kind: string): Table => {
      if (whole.rows <= limit) return whole;
      const prepared = prepareTable(whole, this.source.classes);
      const rows = sampleRows(prepared.data, limit, this.seed);
      this.log.cuts.add(`${step}: a sample of about ${formatCount(limit)} ${kind} of ${this.source.name}.`);
      return tableRows(prepared.table, rows);
    };
    return { table: thin(table, "rows"), test: test && this.setup.size === "quick" ? thin(test, "test rows") : test };
  }

  private splitting({ test }: Rows): Partial<CompareOptions> {
    if (test) return { test, dropRepeats: true, folds: undefined, testShare: undefined };
    if (this.source.time) return { split: "time", by: this.source.time };
    return { split: this.strict ? "stratified" : "random" };
  }

  async compare(experiment: Experiment): Promise<Comparison> {
    const { title, rows, figures, reported = {}, plots, ...design } = experiment;
    const comparison = await compareLearners(rows.table, { ...this.options, ...design, ...this.splitting(rows) });
    const record = { ...this.setting, title, reported, comparison };
    this.log.experiments.push(record);
    this.show(title, [...experimentParts(record, figures), ...(plots?.(comparison) ?? [])]);
    return comparison;
  }

  async select(table: Table, options: SelectOptions): Promise<ColumnSelection> {
    const selection = await selectColumns(table, { ...this.options, ...options });
    this.log.selections.push({ ...this.setting, selection });
    return selection;
  }

  show(title: string, parts: readonly ReportPart[]): void {
    this.log.sections.push({
      heading: `${title}: ${this.source.name}, ${PROTOCOL_NAMES[this.setup.protocol]}`,
      parts,
    });
  }

  claim(claim: string, verdict: Verdict, paper?: string): void {
    this.log.claims.push({ ...this.setting, claim, paper, ...verdict });
  }
}
