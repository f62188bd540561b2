import type { Explanation } from "../../incidents/finding.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { Model } from "../../model/model.ts";
import type { ClosedWindows } from "../../traffic/observation.ts";
import { Count } from "../../traffic/windows/activity.ts";
import { HOST_WINDOWS_PROFILE, isWorthJudging, windowFeatures } from "../../traffic/windows/window-features.ts";
import { View } from "../../traffic/windows/window-key.ts";
import type { WindowSummary } from "../../traffic/windows/window-summary.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import type { DetectorSettings } from "../detector-settings.ts";
import { detectorSettings, thresholdOf } from "../detector-settings.ts";
import { FloodEvidence } from "./flood-evidence.ts";
import { findingOf, type JudgedWindow, TAKING_PART } from "./window-findings.ts";
import { WindowScorer } from "./window-scorer.ts";

/** The wider finding goes first, so that it opens the incident and the narrower ones join it. */
export const VIEW_ORDER = [View.prefix, View.source, View.target, View.pair];
/** With this much of a host's usual traffic, a source is its proxy. */
const PROXY_SHARE = 0.8;

const targetKey = (window: WindowSummary): string => `${window.target()} ${window.protocol} ${window.length}`;

function pairsByTarget(judged: readonly JudgedWindow[], flagged: readonly JudgedWindow[]): Map<string, JudgedWindow[]> {
  const targets = flagged.filter(({ window }) => window.view === View.target);
  const pairs = new Map<string, JudgedWindow[]>(targets.map(({ window }) => [targetKey(window), []]));
  if (pairs.size === 0) return pairs;
  for (const pair of judged) if (pair.window.view === View.pair) pairs.get(targetKey(pair.window))?.push(pair);
  return pairs;
}

/** Judges closed host windows, wherever they were made. */
export class WindowDetector implements Detector {
  readonly needs = ["windows"] as const;
  judged = 0;
  private readonly floodEvidence = new FloodEvidence();
  private scorer: WindowScorer;
  private settings: DetectorSettings;

  constructor(private readonly context: DetectorContext) {
    this.scorer = new WindowScorer(context.model);
    this.settings = detectorSettings(context.model);
  }

  get evicted(): number {
    return this.floodEvidence.evicted;
  }

  store(): unknown {
    return this.floodEvidence.store();
  }

  restore(state: unknown): void {
    this.floodEvidence.restore(state);
  }

  useModel(model: Model): void {
    [this.scorer, this.settings] = [new WindowScorer(model), detectorSettings(model)];
  }

  observe({ windows }: ClosedWindows): void {
    const judged = this.judge(windows.filter(isWorthJudging));
    const flagged = judged.filter((window) => this.isAttack(window));
    if (flagged.length === 0) return;
    const pairs = pairsByTarget(judged, flagged);
    const takingPart = [...pairs.values()].flat().filter(({ score }) => score >= TAKING_PART);
    for (const own of new Set([...flagged.filter(({ window }) => !window.isAggregate), ...takingPart]))
      this.accuse(own);
    for (const view of VIEW_ORDER) {
      for (const found of flagged.filter(({ window }) => window.view === view))
        this.report(found, pairs.get(targetKey(found.window)));
    }
  }

  private judge(windows: readonly WindowSummary[]): JudgedWindow[] {
    const { onRow } = this.context;
    const rows = windows.map((window) => ({ window, protocol: window.protocol, features: windowFeatures(window) }));
    if (onRow) {
      for (const { window, protocol, features } of rows) {
        onRow({
          profile: HOST_WINDOWS_PROFILE,
          time: window.start,
          source: `${window.source()}`,
          target: `${window.target()}`,
          protocol,
          features,
        });
      }
      return [];
    }
    this.judged += rows.length;
    return this.scorer
      .score(rows)
      .map(({ kind, score }, at) => ({ window: rows[at].window, features: rows[at].features, kind, score }));
  }

  private isAttack({ window, kind, score }: JudgedWindow): boolean {
    if (kind === "" || score + (this.context.margin ?? 0) < thresholdOf(this.settings, kind, window.fromRecords))
      return false;
    const [host, packets] = [
      `${window.view === View.source ? window.source() : window.target()}`,
      window.totals[Count.packets],
    ];
    return !this.settings.allowances.some(
      (allowed) => allowed.kind === kind && allowed.host === host && packets <= allowed.packets[window.length],
    );
  }

  private accuse(own: JudgedWindow): void {
    own.blockEvidence = this.floodEvidence.blockEvidenceOf(
      own,
      thresholdOf(this.settings, own.kind, own.window.fromRecords),
    );
    if (own.window.view !== View.pair) return;
    const [{ loads }, isProxy] = [this.context.history, own.window.usualShare >= PROXY_SHARE];
    if (!isProxy) loads.forget(own.window);
    if (isProxy || this.floodEvidence.hasMetBar(own)) loads.discount(own.window);
  }

  private report(judged: JudgedWindow, pairs: readonly JudgedWindow[] = []): void {
    const { scorer } = this;
    const { features, kind, window } = judged;
    const explain = (): Explanation => ({
      reasons: scorer.explain(features, kind),
      evidence: featureRow(HOST_WINDOWS_PROFILE, features),
    });
    this.context.report(findingOf(judged, pairs, { model: this.settings.name, explain }), window);
  }
}
