import { InputError } from "../../core/errors.ts";
import type { Model } from "../../model/model.ts";
import type { WindowFeature } from "../../traffic/windows/window-features.ts";
import { HOST_WINDOWS_PROFILE, WINDOW_FEATURES, type WindowFeatures } from "../../traffic/windows/window-features.ts";
import type { Rule } from "../detector-settings.ts";
import { detectorSettings } from "../detector-settings.ts";
import { FeatureScorer } from "../feature-scorer.ts";
import { canName, IMPLIED_RULES, settleName } from "./naming.ts";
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
  private readonly scorer: FeatureScorer;
  private readonly rules: readonly Rule[];

  constructor(private readonly model: Model) {
    if (model.profile !== HOST_WINDOWS_PROFILE) {
      throw new InputError(`this needs a model of the ${HOST_WINDOWS_PROFILE} profile, such as the bundled one`);
    }
    this.scorer = new FeatureScorer(model, WINDOW_FEATURES);
    this.rules = detectorSettings(model).rules ?? IMPLIED_RULES;
  }

  score(windows: readonly WindowToScore[]): Verdict[] {
    if (windows.length === 0) return [];
    const { classes, normalClass } = this.model;
    const probabilities = this.scorer.probabilities(windows.map((window) => window.features));
    return windows.map(({ protocol, features }, row) => {
      const verdict = { kind: "", score: 0 };
      let best = -1;
      for (let index = 0; index < classes.length; index++) {
        const probability = probabilities[row * classes.length + index];
        if (
          classes[index] === normalClass ||
          probability === 0 ||
          !canName(classes[index], protocol, features, this.rules)
        )
          continue;
        verdict.score = Math.min(1, verdict.score + probability);
        if (probability > best) verdict.kind = classes[index];
        best = Math.max(best, probability);
      }
      const settled = settleName(verdict.kind, protocol, features, this.rules);
      return classes.includes(settled) ? { kind: settled, score: verdict.score } : verdict;
    });
  }

  explain(features: WindowFeatures, kind: string): string[] {
    return reasonsFor(this.scorer.rank(features, kind) as WindowFeature[], features, kind);
  }
}
