import { InputError } from "../core/errors.ts";
import { bindColumns } from "../model/encoding.ts";
import type { Model } from "../model/model.ts";
import type { Features } from "../model/predictor.ts";
import { listNames } from "../table/column-names.ts";

export type FeatureValues = Readonly<Record<string, number>>;

/** Runs a model on rows of named numbers. Every row has the same features, in the same order. */
export class FeatureScorer {
  /** For each of the model's columns, its place in a row. */
  private readonly places: number[];

  constructor(
    readonly model: Model,
    private readonly features: readonly string[],
  ) {
    this.places = bindColumns(model.columns, features);
    const absent = model.columns.filter((_, at) => this.places[at] < 0).map((column) => column.name);
    if (absent.length > 0) {
      throw new InputError(
        `${model.profile} rows cannot supply the model's columns ${listNames(absent)}; train without them (--drop)`,
      );
    }
    if (model.normalClass === undefined) {
      throw new InputError("the model has no class for ordinary traffic; train it with one, named by --normal");
    }
  }

  /** One for each class, row after row. */
  probabilities(rows: readonly FeatureValues[]): Float32Array {
    return this.model.predictor.predict(this.encode(rows));
  }

  /** The features that made the row look like the class, weightiest first. */
  rank(row: FeatureValues, kind: string): string[] {
    const { predictor, classes } = this.model;
    const weights =
      predictor.contributions?.(this.encode([row]), 0, classes.indexOf(kind)) ?? predictor.importances ?? [];
    return this.places
      .map((place, column) => ({ feature: this.features[place], weight: weights[column] ?? 0 }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight)
      .map(({ feature }) => feature);
  }

  private encode(rows: readonly FeatureValues[]): Features {
    const { places } = this;
    const count = rows.length;
    const values = new Float32Array(count * places.length);
    for (let row = 0; row < count; row++) {
      const features = Object.values(rows[row]);
      for (let column = 0; column < places.length; column++) {
        const value = features[places[column]];
        values[column * count + row] = Number.isFinite(value) ? value : Number.NaN;
      }
    }
    const columns = places.map((_, column) => values.subarray(column * count, (column + 1) * count));
    return { rows: count, columns, categoryCounts: places.map(() => 0) };
  }
}
