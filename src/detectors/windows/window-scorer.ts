import { InputError } from "../../core/errors.ts";
import { bindColumns } from "../../model/encoding.ts";
import type { Model } from "../../model/model.ts";
import type { Features } from "../../model/predictor.ts";
import { listNames } from "../../table/column-names.ts";
import { HOST_WINDOWS_PROFILE, WINDOW_FEATURES, type WindowFeatures } from "../../traffic/windows/window-features.ts";
import { canName, settleName } from "./naming.ts";
import { reasonsFor } from "./reasons.ts";

export interface WindowToScore {
  readonly protocol: number;
  readonly features: WindowFeatures;
}

export interface Verdict {
  /** The likeliest kind of attack, if it is one. */
  readonly kind: string;
  /** The probability that it is any attack. */
  readonly score: number;
}

/** Runs a model trained on the `host-windows` profile. */
export class WindowScorer {
  /** For each of the model's columns, its place in `WINDOW_FEATURES`. */
  private readonly places: number[];

  constructor(private readonly model: Model) {
    if (model.profile !== HOST_WINDOWS_PROFILE) {
      throw new InputError(`this needs a model of the ${HOST_WINDOWS_PROFILE} profile, such as the bundled one`);
    }
    this.places = bindColumns(model.columns, WINDOW_FEATURES);
    const absent = model.columns.filter((_, at) => this.places[at] < 0).map((column) => column.name);
    if (absent.length > 0) {
      throw new InputError(
        `host windows cannot supply the model's columns ${listNames(absent)}; train without them (--drop)`,
      );
    }
    if (model.normalClass === undefined) {
      throw new InputError("the model has no class for ordinary traffic; train it with one, named by --normal");
    }
  }

  score(windows: readonly WindowToScore[]): Verdict[] {
    if (windows.length === 0) return [];
    const { classes, normalClass, predictor } = this.model;
    const probabilities = predictor.predict(this.encode(windows.map((window) => window.features)));
    return windows.map(({ protocol, features }, row) => {
      const verdict = { kind: "", score: 0 };
      let best = -1;
      for (let index = 0; index < classes.length; index++) {
        if (classes[index] === normalClass || !canName(classes[index], protocol, features)) continue;
        const probability = probabilities[row * classes.length + index];
        verdict.score = Math.min(1, verdict.score + probability);
        if (probability > best) verdict.kind = classes[index];
        best = Math.max(best, probability);
      }
      const settled = settleName(verdict.kind, protocol, features);
      return classes.includes(settled) ? { kind: settled, score: verdict.score } : verdict;
    });
  }

  explain(features: WindowFeatures, kind: string): string[] {
    const { predictor, classes } = this.model;
    const contributions = predictor.contributions?.(this.encode([features]), 0, classes.indexOf(kind));
    const weights = contributions ?? predictor.importances ?? [];
    const ranked = this.places
      .map((place, column) => ({ feature: WINDOW_FEATURES[place], weight: weights[column] ?? 0 }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight);
    return reasonsFor(
      ranked.map(({ feature }) => feature),
      features,
    );
  }

  private encode(windows: readonly WindowFeatures[]): Features {
    const { places } = this;
    const rows = windows.length;
    const values = new Float32Array(rows * places.length);
    for (let row = 0; row < rows; row++) {
      const features = Object.values(windows[row]);
      for (let column = 0; column < places.length; column++) values[column * rows + row] = features[places[column]];
    }
    const columns = places.map((_, column) => values.subarray(column * rows, (column + 1) * rows));
    return { rows, columns, categoryCounts: places.map(() => 0) };
  }
}
