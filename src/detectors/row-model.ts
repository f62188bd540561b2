import { readFileSync } from "node:fs";
import { packageFile } from "../core/package-file.ts";
import type { Model } from "../model/model.ts";
import { decodeModelWith } from "../model/model-file.ts";
import restoreTrees from "../model/trees/trees.predictor.ts";
import { type DetectorSettings, detectorSettings } from "./detector-settings.ts";
import { FeatureScorer, type FeatureValues } from "./feature-scorer.ts";

/** One row that a detector judges. */
export interface JudgedRow {
  /** Names the features, and the model that takes them. */
  readonly profile: string;
  /** Microseconds since 1970. */
  readonly time: number;
  readonly source: string;
  readonly target: string;
  readonly protocol: number;
  /** NaN marks a missing value. */
  readonly features: FeatureValues;
}

export interface RowModelOptions {
  /** These take the place of the bundled models of their profiles. */
  readonly models?: readonly Model[];
  /** Takes every row in place of the models, so that nothing is found. */
  readonly onRow?: (row: JudgedRow) => void;
  /** Lowers every threshold by this much, so that near misses are found too. */
  readonly margin?: number;
}

/** A detector's model of trees, which is `models/PROFILE.weir`. It is loaded when its first row comes. */
export class RowModel {
  judged = 0;
  private loaded?: { scorer: FeatureScorer; settings: DetectorSettings };

  constructor(
    private readonly profile: string,
    private readonly options: RowModelOptions,
  ) {}

  /** These two are known once a row has been scored. */
  get name(): string {
    return this.loaded?.settings.name ?? "";
  }

  get threshold(): number {
    return (this.loaded?.settings.threshold ?? 1) - (this.options.margin ?? 0);
  }

  /** Each row's probability of being an attack. */
  score(rows: readonly JudgedRow[]): number[] {
    const { onRow } = this.options;
    if (onRow) for (const row of rows) onRow(row);
    if (onRow || rows.length === 0) return rows.map(() => 0);
    this.judged += rows.length;
    const { scorer } = this.load(rows[0]);
    const { classes, normalClass = "" } = scorer.model;
    const probabilities = scorer.probabilities(rows.map(({ features }) => features));
    return rows.map((_, row) => Math.max(0, 1 - probabilities[row * classes.length + classes.indexOf(normalClass)]));
  }

  /** The features that made the row look like an attack, weightiest first. */
  rank(row: JudgedRow): string[] {
    const { scorer } = this.load(row);
    const { classes, normalClass } = scorer.model;
    return scorer.rank(row.features, classes.find((name) => name !== normalClass) ?? "");
  }

  load({ features }: Pick<JudgedRow, "features">): NonNullable<RowModel["loaded"]> {
    if (this.loaded) return this.loaded;
    const path = packageFile(`models/${this.profile}.weir`);
    const model =
      this.options.models?.find(({ profile }) => profile === this.profile) ??
      decodeModelWith(restoreTrees, readFileSync(path), path);
    this.loaded = { scorer: new FeatureScorer(model, Object.keys(features)), settings: detectorSettings(model) };
    return this.loaded;
  }
}
