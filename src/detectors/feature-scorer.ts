import { InputError } from "../core/errors.ts";
import { bindColumns } from "../model/encoding.ts";
import type { Model } from "../model/model.ts";
import type { Features } from "../model/predictor.ts";
import { listNames } from "../table/column-names.ts";

export type FeatureValues = Readonly<Record<string, number>>;

/** Making the columns of so few rows takes as long as scoring them. */
const MOST_KEPT_ROWS = 16;

/** Runs a model on rows of named numbers. Every row has the same features, in the same order. */
export class FeatureScorer {
  /** For each of the model's columns, its place in a row. */
  private readonly places: number[];
  /** The row in hand. */
  private readonly values: Float32Array;
  /** Columns to reuse, by their number of rows. */
  private readonly rooms = new Map<number, Features>();

  constructor(
    readonly model: Model,
    private readonly features: readonly string[],
  ) {
    this.places = bindColumns(model.columns, features);
    this.values = new Float32Array(features.length);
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

  /** Valid until the next call. */
  private encode(rows: readonly FeatureValues[]): Features {
    const { places, values } = this;
    const encoded = this.roomFor(rows.length);
    for (let row = 0; row < rows.length; row++) {
      const named = rows[row];
      let place = 0;
      for (const name in named) {
        const value = named[name];
        values[place++] = Number.isFinite(value) ? value : Number.NaN;
      }
      for (let column = 0; column < places.length; column++) encoded.columns[column][row] = values[places[column]];
    }
    return encoded;
  }

  private roomFor(rows: number): Features {
    const known = this.rooms.get(rows);
    if (known) return known;
    const { places } = this;
    const cells = new Float32Array(rows * places.length);
    const columns = places.map((_, column) => cells.subarray(column * rows, (column + 1) * rows));
    const room = { rows, columns, categoryCounts: places.map(() => 0) };
    if (rows <= MOST_KEPT_ROWS) this.rooms.set(rows, room);
    return room;
  }
}
