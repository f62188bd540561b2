import type { Explanation, Finding } from "../../incidents/finding.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { Model } from "../../model/model.ts";
import type { ClosedWindows } from "../../traffic/observation.ts";
import { Count } from "../../traffic/windows/activity.ts";
import { HOST_WINDOWS_PROFILE, isWorthJudging, windowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { type DetectorSettings, detectorSettings, thresholdOf } from "./detector-settings.ts";
import { OrdinaryTraffic } from "./ordinary-traffic.ts";
import { findingOf, type JudgedWindow } from "./window-findings.ts";
import { WindowScorer } from "./window-scorer.ts";

/** Sweeps go first and pairs last, so that the wider finding opens the incident and the narrower ones join it. */
export const VIEW_ORDER = [View.source, View.target, View.pair];

/** The host whose ordinary traffic a window shows: the one that all of its conversations share. */
export function hostOf(window: WindowSummary): string {
  return `${window.view === View.source ? window.source() : window.target()}`;
}

export function judgeWindows(scorer: WindowScorer, windows: readonly WindowSummary[]): JudgedWindow[] {
  const toScore = windows
    .filter(isWorthJudging)
    .map((window) => ({ window, protocol: window.protocol, features: windowFeatures(window) }));
  return scorer
    .score(toScore)
    .map(({ kind, score }, at) => ({ window: toScore[at].window, features: toScore[at].features, kind, score }));
}

const targetKey = (window: WindowSummary): string => `${window.target()} ${window.protocol} ${window.length}`;

function pairsByTarget(judged: readonly JudgedWindow[], flagged: readonly JudgedWindow[]): Map<string, JudgedWindow[]> {
  const targets = flagged.filter(({ window }) => window.view === View.target);
  const pairs = new Map<string, JudgedWindow[]>(targets.map(({ window }) => [targetKey(window), []]));
  if (pairs.size === 0) return pairs;
  for (const pair of judged) if (pair.window.view === View.pair) pairs.get(targetKey(pair.window))?.push(pair);
  return pairs;
}

type OnFinding = (finding: Finding, window: WindowSummary) => void;

/** Judges closed host windows, wherever they were made. */
export class WindowDetector implements Detector {
  readonly needs = ["windows"] as const;
  judged = 0;
  private readonly ordinary = new OrdinaryTraffic();
  private scorer: WindowScorer;
  private settings: DetectorSettings;

  constructor(private readonly context: Pick<DetectorContext, "model" | "report">) {
    this.scorer = new WindowScorer(context.model);
    this.settings = detectorSettings(context.model);
  }

  get evicted(): number {
    return this.ordinary.evicted;
  }

  useModel(model: Model): void {
    [this.scorer, this.settings] = [new WindowScorer(model), detectorSettings(model)];
  }

  observe({ windows }: ClosedWindows): void {
    this.find(windows, this.context.report);
  }

  find(windows: readonly WindowSummary[], onFinding: OnFinding): void {
    const judged = judgeWindows(this.scorer, windows);
    const flagged = judged.filter((window) => this.isAttack(window));
    this.judged += judged.length;
    this.report(flagged, pairsByTarget(judged, flagged), onFinding);
    const attacked = new Set(flagged.map(({ window }) => targetKey(window)));
    for (const window of windows) {
      if (window.view === View.target && (attacked.size === 0 || !attacked.has(targetKey(window)))) {
        this.ordinary.remember(window);
      }
    }
  }

  private isAttack({ window, kind, score }: JudgedWindow): boolean {
    if (kind === "" || score < thresholdOf(this.settings, kind, window.fromRecords)) return false;
    const [host, packets] = [hostOf(window), window.totals[Count.packets]];
    return !this.settings.allowances.some(
      (allowed) => allowed.kind === kind && allowed.host === host && packets <= allowed.packets[window.length],
    );
  }

  private report(
    flagged: readonly JudgedWindow[],
    pairs: ReadonlyMap<string, JudgedWindow[]>,
    onFinding: OnFinding,
  ): void {
    const { scorer } = this;
    for (const view of VIEW_ORDER) {
      for (const judged of flagged.filter(({ window }) => window.view === view)) {
        const { features, kind, window } = judged;
        const explain = (): Explanation => ({
          reasons: scorer.explain(features, kind),
          evidence: featureRow(HOST_WINDOWS_PROFILE, features),
        });
        const finding = findingOf(judged, pairs.get(targetKey(window)) ?? [], { model: this.settings.name, explain });
        onFinding({ ...finding, ordinaryShares: [...this.ordinary.sharesBefore(finding)] }, window);
      }
    }
  }
}
