import { InputError } from "../core/errors.ts";
import { loadDetectors } from "../detectors/detector-set.ts";
import { detectorSettings, type Excuse, withDetectorSettings } from "../detectors/detector-settings.ts";
import { familyOf, rateOf } from "../detectors/excuses.ts";
import { loadBundledDetector } from "../detectors/windows/bundled-model.ts";
import { type Finding, weightOf } from "../incidents/finding.ts";
import { openTraffic } from "../input/open-traffic.ts";
import type { InputOptions } from "../input/read-options.ts";
import type { Model } from "../model/model.ts";
import { type DetectorOptions, Pipeline } from "./pipeline.ts";

/** Tomorrow's traffic will differ a little from the recording, so near misses count and limits get headroom. */
const SCORE_MARGIN = 0.03;
const VOLUME_MARGIN = 2;
const MOST_EXCUSES = 10_000;
const SUFFIX = "+site";

export interface CalibrationChange {
  readonly kind: string;
  /** The highest score that the site's traffic got. */
  readonly score: number;
  /** What now goes unreported at a host: a source, or with none a crowd, up to any limit on its packets. */
  readonly allowed: readonly { readonly host: string; readonly source?: string; readonly packetsPerMinute?: number }[];
}

export interface Calibration {
  readonly model: Model;
  readonly packets: number;
  /** The rows that the models scored. */
  readonly windows: number;
  readonly changes: readonly CalibrationChange[];
}

type Alarm = Excuse & Pick<Finding, "kind" | "score">;

/** Keeps the most that each source, or each crowd, was found to do. */
class Alarms extends Map<string, Alarm> {
  add(finding: Finding): void {
    const { kind, score } = finding;
    const culprits = finding.sources.filter(({ takesPart }) => takesPart);
    const parts = culprits.length > 0 ? culprits : [{ address: undefined, weight: weightOf(finding) }];
    for (const { address: source, weight } of parts) {
      const [family, target, rate] = [familyOf(finding), `${finding.target}`, rateOf(finding, weight)];
      const key = `${family} ${source} ${target}`;
      const earlier = this.get(key);
      // A scan is the same at any pace.
      const unlimited = rate === undefined || family === "probe" || (earlier && earlier.mostPerSecond === undefined);
      const mostPerSecond = unlimited
        ? undefined
        : Math.max(earlier?.mostPerSecond ?? 0, Math.ceil(VOLUME_MARGIN * rate));
      this.set(key, {
        kind: earlier?.kind ?? kind,
        score: Math.max(score, earlier?.score ?? 0),
        family,
        source,
        target,
        mostPerSecond,
      });
      if (this.size > MOST_EXCUSES)
        throw new InputError(`over ${MOST_EXCUSES} sources show ${kind}; use a capture without attacks, or --home`);
    }
  }
}

function changesOf(alarms: readonly Alarm[]): CalibrationChange[] {
  return [...new Set(alarms.map(({ kind }) => kind))].map((kind) => {
    const ofKind = alarms.filter((alarm) => alarm.kind === kind);
    const allowed = ofKind.map(({ target, source, mostPerSecond }) => ({
      host: target,
      source,
      packetsPerMinute: mostPerSecond && 60 * mostPerSecond,
    }));
    return { kind, score: Math.max(...ofKind.map(({ score }) => score)), allowed };
  });
}

/** Makes a detector that is quiet on a site's ordinary traffic. An attack in the recording is taken as ordinary too. */
export async function calibrateDetector(
  inputs: readonly string[],
  options: InputOptions & Pick<DetectorOptions, "model" | "home" | "proxies"> = {},
): Promise<Calibration> {
  const base = options.model ?? (await loadBundledDetector());
  const alarms = new Alarms();
  const pipeline = new Pipeline(
    await loadDetectors(base),
    base,
    { ...options, margin: SCORE_MARGIN, onIncident() {} },
    (finding) => alarms.add(finding),
  );
  const input = openTraffic(inputs, { ...options, recorded: true });
  const { packets } = await input.feed(pipeline, {});
  pipeline.finish();
  const { lookups, hellos, requests, logins } = input.counters;
  if (!(packets || lookups || hellos || requests || logins)) {
    throw new InputError(`${inputs.join(", ")} holds no IP packets; capture some ordinary traffic`);
  }
  const settings = detectorSettings(base);
  const excuses = [...settings.excuses, ...[...alarms.values()].map(({ kind: _, score: __, ...excuse }) => excuse)];
  const name = settings.name.endsWith(SUFFIX) ? settings.name : settings.name + SUFFIX;
  const model = withDetectorSettings(base, { ...settings, name, excuses });
  return { model, packets, windows: pipeline.counters.judged, changes: changesOf([...alarms.values()]) };
}
