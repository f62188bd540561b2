import type { Network } from "../core/address.ts";
import { InputError } from "../core/errors.ts";
import { loadBundledDetector } from "../detectors/windows/bundled-model.ts";
import {
  type DetectorSettings,
  detectorSettings,
  thresholdOf,
  withDetectorSettings,
} from "../detectors/windows/detector-settings.ts";
import { hostOf, judgeWindows } from "../detectors/windows/window-detector.ts";
import { WindowScorer } from "../detectors/windows/window-scorer.ts";
import { Home } from "../incidents/direction.ts";
import { openTraffic } from "../input/open-traffic.ts";
import type { InputOptions } from "../input/read-options.ts";
import type { Model } from "../model/model.ts";
import type { TrafficOptions } from "../traffic/traffic.ts";
import { Count } from "../traffic/windows/activity.ts";
import { WINDOW_LENGTHS } from "../traffic/windows/window-lengths.ts";
import { observeTraffic } from "./observe-traffic.ts";

/** Tomorrow's traffic will differ a little from the capture, so near misses count and limits get headroom. */
const SCORE_MARGIN = 0.03;
const VOLUME_MARGIN = 2;
/** A threshold is raised for the whole site only if that loses at most this share of attacks. */
const MOST_LOSS = 0.1;
const MAX_ALLOWANCES = 10_000;
const SUFFIX = "+site";

export interface CalibrationChange {
  readonly kind: string;
  /** The highest score that the site's traffic got. */
  readonly score: number;
  readonly thresholdBefore: number;
  readonly thresholdAfter: number;
  /** The share of unseen attacks of this kind that reach each threshold; absent if the model does not record them. */
  readonly foundBefore?: number;
  readonly foundAfter?: number;
  /** Hosts at which this kind now goes unreported up to a number of packets a minute. */
  readonly allowed: readonly { readonly host: string; readonly packetsPerMinute: number }[];
}

export interface Calibration {
  readonly model: Model;
  readonly packets: number;
  readonly windows: number;
  readonly changes: readonly CalibrationChange[];
}

interface Alarms {
  score: number;
  readonly fromRecords: boolean;
  /** By host, the most packets in a window of each length. */
  readonly volumes: Map<string, number[]>;
}

function foundShare({ attackScores }: DetectorSettings, kind: string, threshold: number): number | undefined {
  const scores = Object.hasOwn(attackScores, kind) ? attackScores[kind] : [];
  return scores.length > 0 ? scores.filter((score) => score >= threshold).length / scores.length : undefined;
}

/** Changes `settings` so that these alarms stay quiet, in the way that costs less. */
function quieten(settings: DetectorSettings, kind: string, { score, volumes, fromRecords }: Alarms): CalibrationChange {
  const thresholdBefore = thresholdOf(settings, kind, fromRecords);
  const raised = Math.ceil(100 * (score + SCORE_MARGIN)) / 100;
  // The held-out attacks were packets, so they do not tell what a threshold costs with records.
  const [foundBefore, foundRaised] = [thresholdBefore, raised].map((threshold) =>
    fromRecords ? undefined : foundShare(settings, kind, threshold),
  );
  const change = { kind, score, thresholdBefore, foundBefore };
  if (foundBefore !== undefined && foundRaised !== undefined && foundBefore - foundRaised <= MOST_LOSS && raised < 1) {
    settings.thresholds[kind] = raised;
    return { ...change, thresholdAfter: raised, foundAfter: foundRaised, allowed: [] };
  }
  const allowed = [...volumes].map(([host, seen]) => {
    // A burst that filled a long window may fall inside a short one another day, and a short one may recur.
    const packets = WINDOW_LENGTHS.map((_, length) => VOLUME_MARGIN * (seen[length] || Math.max(...seen)));
    settings.allowances.push({ kind, host, packets });
    return { host, packetsPerMinute: packets[packets.length - 1] };
  });
  return { ...change, thresholdAfter: thresholdBefore, foundAfter: foundBefore, allowed };
}

/** Makes a detector that is quiet on a site's ordinary traffic. An attack in the captures is taken as ordinary too. */
export async function calibrateDetector(
  inputs: readonly string[],
  options: InputOptions & { model?: Model; home?: readonly Network[] } = {},
): Promise<Calibration> {
  const base = options.model ?? (await loadBundledDetector());
  const [scorer, settings] = [new WindowScorer(base), detectorSettings(base)];
  const alarms = new Map<string, Alarms>();
  let judged = 0;
  const home = new Home(options.home);
  const wishes: TrafficOptions = {
    needs: ["windows"],
    onObservation(observation) {
      const closed =
        observation.type === "windows" ? observation.windows.filter((window) => home.holds(window.target())) : [];
      for (const { window, kind, score } of judgeWindows(scorer, closed)) {
        judged++;
        if (kind === "" || score + SCORE_MARGIN < thresholdOf(settings, kind, window.fromRecords)) continue;
        const ofKind = alarms.get(kind) ?? { score, fromRecords: window.fromRecords, volumes: new Map() };
        const seen = ofKind.volumes.get(hostOf(window)) ?? WINDOW_LENGTHS.map(() => 0);
        seen[window.length] = Math.max(seen[window.length], window.totals[Count.packets]);
        ofKind.score = Math.max(ofKind.score, score);
        alarms.set(kind, ofKind);
        if (ofKind.volumes.set(hostOf(window), seen).size > MAX_ALLOWANCES) {
          throw new InputError(`over ${MAX_ALLOWANCES} hosts show ${kind}; use a capture without attacks, or --home`);
        }
      }
    },
  };
  const { packets } = await observeTraffic(openTraffic(inputs, { ...options, recorded: true }), wishes, {});
  if (packets === 0) throw new InputError(`${inputs.join(", ")} holds no IP packets; capture some ordinary traffic`);

  const changes = [...alarms].map(([kind, ofKind]) => quieten(settings, kind, ofKind));
  const name = settings.name.endsWith(SUFFIX) ? settings.name : settings.name + SUFFIX;
  return { model: withDetectorSettings(base, { ...settings, name }), packets, windows: judged, changes };
}
