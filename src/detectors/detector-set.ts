import type { Model } from "../model/model.ts";
import { History } from "../traffic/history/history.ts";
import type { Observation, ObservationType } from "../traffic/observation.ts";
import type { TableSizes } from "../traffic/table-sizes.ts";
import { HOST_WINDOWS_PROFILE } from "../traffic/windows/window-features.ts";
import type { Detector, DetectorContext, Knowledge } from "./detector.ts";
import { detectorSettings } from "./detector-settings.ts";
import { Exemptions } from "./exemptions.ts";
import { DETECTORS, kindOf } from "./list.ts";
import type { RowModelOptions } from "./row-model.ts";

export type DetectorClass = new (context: DetectorContext) => Detector;

/** The code of the detectors that run beside `model`. */
export function loadDetectors(model: Model, knowledge: Knowledge = {}): Promise<DetectorClass[]> {
  const running = DETECTORS.filter(
    ({ runsWith }) => runsWith?.(model, knowledge) ?? model.profile === HOST_WINDOWS_PROFILE,
  );
  return Promise.all(running.map(({ load }) => load()));
}

export interface DetectorSetOptions extends RowModelOptions, Knowledge {
  readonly onFinding: DetectorContext["report"];
  readonly sizes?: TableSizes;
}

/** The detectors of one run, and the history that they share. */
export class DetectorSet {
  readonly history: History;
  readonly detectors: readonly Detector[];
  private readonly byNeed = new Map<ObservationType, Detector[]>();
  private exemptions: Exemptions;

  constructor(classes: readonly DetectorClass[], model: Model, options: DetectorSetOptions) {
    const { models, onRow, margin, intel } = options;
    const history = new History(options.sizes);
    const report: DetectorContext["report"] = (found, window) => {
      if (!window && this.exemptions.leavesToWindows(found)) return;
      const finding = this.exemptions.apply(
        Object.assign(found, { family: found.family ?? kindOf(found.kind)?.family }),
      );
      if (finding) options.onFinding(finding, window);
    };
    this.history = history;
    this.exemptions = new Exemptions(detectorSettings(model));
    this.detectors = classes.map((Class) => new Class({ model, history, report, models, onRow, margin, intel }));
    for (const type of new Set(this.detectors.flatMap(({ needs }) => needs))) {
      this.byNeed.set(
        type,
        this.detectors.filter(({ needs }) => needs.includes(type)),
      );
    }
  }

  get needs(): ObservationType[] {
    return [...this.byNeed.keys()];
  }

  get counters(): { judged: number; evictedHistory: number } {
    return {
      judged: this.detectors.reduce((sum, { judged }) => sum + judged, 0),
      evictedHistory: this.detectors.reduce((sum, { evicted = 0 }) => sum + evicted, this.history.evicted),
    };
  }

  observe(observation: Observation): void {
    if (!this.history.observe(observation)) return;
    for (const detector of this.byNeed.get(observation.type) ?? []) detector.observe(observation);
  }

  advanceTo(time: number): void {
    for (const detector of this.detectors) detector.advanceTo?.(time);
  }

  useModel(model: Model): void {
    const exemptions = new Exemptions(detectorSettings(model));
    for (const detector of this.detectors) detector.useModel?.(model);
    this.exemptions = exemptions;
  }

  finish(): void {
    // Observations that a program hands over itself come with no tick.
    if (this.history.time > 0) this.advanceTo(this.history.time);
    for (const detector of this.detectors) detector.finish?.();
  }
}
