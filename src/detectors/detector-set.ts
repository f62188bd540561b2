import type { Finding } from "../incidents/finding.ts";
import type { Model } from "../model/model.ts";
import { History } from "../traffic/history/history.ts";
import type { Observation, ObservationType } from "../traffic/observation.ts";
import type { Detector, DetectorContext } from "./detector.ts";
import { DETECTORS, kindOf } from "./list.ts";

export type DetectorClass = new (context: DetectorContext) => Detector;

/** The code of the detectors that run beside `model`. */
export function loadDetectors(model: Model): Promise<DetectorClass[]> {
  return Promise.all(DETECTORS.filter(({ runsWith }) => runsWith?.(model) ?? true).map(({ load }) => load()));
}

/** The detectors of one run, and the history that they share. */
export class DetectorSet {
  readonly history = new History();
  readonly detectors: readonly Detector[];
  private readonly byNeed = new Map<ObservationType, Detector[]>();

  constructor(classes: readonly DetectorClass[], model: Model, onFinding: (finding: Finding) => void) {
    const report = (finding: Finding): void => onFinding({ family: kindOf(finding.kind)?.family, ...finding });
    this.detectors = classes.map((Class) => new Class({ model, history: this.history, report }));
    for (const type of new Set([...this.history.needs, ...this.detectors.flatMap(({ needs }) => needs)])) {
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
    for (const detector of this.detectors) detector.useModel?.(model);
  }

  finish(): void {
    for (const detector of this.detectors) detector.finish?.();
  }
}
