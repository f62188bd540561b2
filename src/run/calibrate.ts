import { InputError } from "../core/errors.ts";
import { loadDetectors } from "../detectors/detector-set.ts";
import { detectorSettings, type Exemption, withDetectorSettings } from "../detectors/detector-settings.ts";
import { familyOf } from "../detectors/exemptions.ts";
import { loadBundledDetector } from "../detectors/windows/bundled-model.ts";
import { type Finding, partsOf } from "../incidents/finding.ts";
import { openTraffic } from "../input/open-traffic.ts";
import type { InputOptions } from "../input/read-options.ts";
import type { Model } from "../model/model.ts";
import type { Activity, Marked } from "./marked.ts";
import { type DetectorOptions, Pipeline } from "./pipeline.ts";

/** Tomorrow's traffic will differ a little from the recording, so near misses count and limits get headroom. */
const SCORE_MARGIN = 0.03;
const VOLUME_MARGIN = 2;
const MOST_EXEMPTIONS = 10_000;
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
  /** With a store: its marked incidents, and the exemptions that were left out because they would hide a marked attack. */
  readonly marked?: Marked["counts"] & { readonly withheld: number };
  readonly changes: readonly CalibrationChange[];
}

export interface CalibrationOptions extends InputOptions, Pick<DetectorOptions, "model" | "home" | "proxies"> {
  /** The path of a store whose marks are to be learnt from. */
  readonly store?: string;
}

type Alarm = Exemption & Pick<Finding, "kind" | "score">;

/** Keeps the most that each source, or each crowd, was found to do. */
class Alarms extends Map<string, Alarm> {
  add({ kind, score, family, source, target, perSecond }: Activity, name?: string): void {
    const key = `${family} ${source} ${target} ${name}`;
    const earlier = this.get(key);
    // A scan is the same at any pace.
    const unlimited = perSecond === undefined || family === "probe" || (earlier && earlier.mostPerSecond === undefined);
    const mostPerSecond = unlimited
      ? undefined
      : Math.max(earlier?.mostPerSecond ?? 0, Math.ceil(VOLUME_MARGIN * perSecond));
    this.set(key, {
      kind: earlier?.kind ?? kind,
      score: Math.max(score, earlier?.score ?? 0),
      family,
      source,
      target,
      name,
      mostPerSecond,
    });
    if (this.size > MOST_EXEMPTIONS) {
      throw new InputError(`over ${MOST_EXEMPTIONS} sources show ${kind}; use traffic without attacks, or --home`);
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

async function judgeRecording(inputs: readonly string[], base: Model, alarms: Alarms, options: CalibrationOptions) {
  const onFinding = (finding: Finding): void => {
    const { kind, score, target } = finding;
    for (const part of partsOf(finding)) {
      for (const name of finding.names?.length ? finding.names : [undefined])
        alarms.add({ ...part, kind, score, family: familyOf(finding), target: `${target}` }, name);
    }
  };
  const pipeline = new Pipeline(
    await loadDetectors(base),
    base,
    { ...options, margin: SCORE_MARGIN, onIncident() {} },
    onFinding,
  );
  const input = openTraffic(inputs, { ...options, recorded: true });
  const { packets } = await input.feed(pipeline, {});
  pipeline.finish();
  const { lookups, hellos, requests, logins } = input.counters;
  if (!(packets || lookups || hellos || requests || logins)) {
    throw new InputError(`${inputs.join(", ")} holds no IP packets; capture some ordinary traffic`);
  }
  return { packets, windows: pipeline.counters.judged };
}

/**
 * Makes a detector that is quiet on a site's ordinary traffic: a recording, the false alarms that are marked in a store,
 * or both. An attack in the recording is taken as ordinary too, unless the store has it marked as one.
 */
export async function calibrateDetector(
  inputs: readonly string[],
  options: CalibrationOptions = {},
): Promise<Calibration> {
  const { store, home } = options;
  const recorded = inputs.length > 0;
  if (!recorded && store === undefined) throw new InputError("name a recording of ordinary traffic, or give --store");
  const marked = store === undefined ? undefined : await (await import("./marked.ts")).readMarked(store, home);
  if (!recorded && marked && Object.values(marked.counts).every((count) => count === 0)) {
    throw new InputError(`${store} holds no marked incident to learn from; use weir incidents mark ID false-alarm`);
  }
  const base = options.model ?? (await loadBundledDetector());
  const alarms = new Alarms();
  for (const activity of marked?.ordinary ?? []) alarms.add(activity);
  const read = recorded ? await judgeRecording(inputs, base, alarms, options) : { packets: 0, windows: 0 };
  const isSafe = (exemption: Exemption): boolean => !marked?.hidesAttack(exemption);
  const settings = detectorSettings(base);
  const learnt = [...alarms.values()].filter(isSafe);
  const exemptions = [
    ...settings.excuses.filter(isSafe),
    ...learnt.map(({ kind: _, score: __, ...exemption }) => exemption),
  ];
  const name = settings.name.endsWith(SUFFIX) ? settings.name : settings.name + SUFFIX;
  const model = withDetectorSettings(base, { ...settings, name, excuses: exemptions });
  const withheld = settings.excuses.length + alarms.size - exemptions.length;
  return { model, ...read, ...(marked && { marked: { ...marked.counts, withheld } }), changes: changesOf(learnt) };
}
