import { featureRow } from "../../incidents/finding.ts";
import type { DetectorContext } from "../detector.ts";
import type { FeatureValues } from "../feature-scorer.ts";
import { RowModel } from "../row-model.ts";
import { affectedHost, type Contact } from "./affected-host.ts";
import { type HostRecords, RecordMark } from "./host-records.ts";

/** A record that has not been flagged is scored again when it has grown by this share, or by this many events. */
const GROWTH = { share: 1 / 8, most: 32 };
const SERIES = 70;

/** What a detector makes of a record that reached the threshold. */
export interface Account {
  /** The findings of one host with one subject are one incident. */
  readonly subject: string;
  readonly names?: readonly string[];
  readonly service?: string;
  readonly reasons: readonly string[];
}

export interface JudgeOptions<Suspect, Features> {
  /** Also the profile of its model. */
  readonly kind: string;
  /** Before this many events there is nothing to judge. */
  readonly least: number;
  /** How long an incident waits for more. */
  readonly quiet: number;
  /** A record's older events may be ordinary, and are left out of the incident. */
  readonly judgesRecentOnly?: boolean;
  /** Undefined if the record is not worth scoring. */
  featuresOf(slot: number, suspect: Suspect): Features | undefined;
  accountOf(slot: number, suspect: Suspect, features: Features): Account;
}

interface Scored<Suspect, Features> {
  readonly slot: number;
  readonly suspect: Suspect;
  readonly features: Features;
  /** The events since it was last scored. */
  readonly fresh: number;
}

/** At each tick, scores the records that have grown, and reports those that reach the threshold. */
export class RecordJudge<Suspect extends { readonly ends: Contact }, Features extends FeatureValues> {
  readonly model: RowModel;
  private readonly grown = new Map<number, Suspect>();

  constructor(
    private readonly context: DetectorContext,
    private readonly records: Pick<HostRecords<never>, "mark" | "setMark" | "count" | "recent">,
    private readonly options: JudgeOptions<Suspect, Features>,
  ) {
    this.model = new RowModel(options.kind, context);
  }

  isDue(slot: number): boolean {
    const { records } = this;
    const [count, scoredAt] = [records.count(slot), records.mark(slot, RecordMark.scoredAt)];
    if (count < this.options.least) return false;
    return (
      records.mark(slot, RecordMark.flagged) > 0 || count - scoredAt >= Math.min(GROWTH.most, GROWTH.share * count)
    );
  }

  /** `suspect` tells of the record's latest event. */
  watch(slot: number, suspect: Suspect): void {
    this.grown.set(slot, suspect);
  }

  judge(): void {
    if (this.grown.size === 0) return;
    const { records, options } = this;
    const rows = [...this.grown].flatMap(([slot, suspect]) => {
      // Its slot may have gone to another record since.
      if (!this.isDue(slot)) return [];
      const fresh = records.count(slot) - records.mark(slot, RecordMark.scoredAt);
      records.setMark(slot, RecordMark.scoredAt, records.count(slot));
      records.setMark(slot, RecordMark.flagged, 0);
      const features = options.featuresOf(slot, suspect);
      const { client: source, server: target, protocol } = suspect.ends;
      const time = records.mark(slot, RecordMark.last);
      return features ? { profile: options.kind, time, source, target, protocol, features, slot, suspect, fresh } : [];
    });
    this.grown.clear();
    for (const [at, score] of this.model.score(rows).entries())
      if (score >= this.model.threshold) this.report(rows[at], score);
  }

  private report({ slot, suspect, features, fresh }: Scored<Suspect, Features>, score: number): void {
    const { records } = this;
    const { kind, quiet, judgesRecentOnly, accountOf } = this.options;
    const { reasons, ...account } = accountOf(slot, suspect, features);
    const mark = (which: RecordMark): number => records.mark(slot, which);
    const [times, unreported] = [records.recent(slot, "time"), records.count(slot) - mark(RecordMark.reportedAt)];
    const events = judgesRecentOnly ? Math.min(unreported, Math.max(times.length, fresh)) : unreported;
    const start = events === records.count(slot) ? mark(RecordMark.first) : Math.min(...times.slice(-events));
    this.context.report({
      kind,
      model: this.model.name,
      score,
      series: SERIES,
      quiet,
      start,
      end: mark(RecordMark.last),
      explain: () => ({ reasons, evidence: featureRow(kind, features) }),
      ...affectedHost(suspect.ends, events),
      ...account,
    });
    records.setMark(slot, RecordMark.reportedAt, records.count(slot));
    records.setMark(slot, RecordMark.flagged, 1);
  }
}
