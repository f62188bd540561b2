import { BoundedMap } from "../../core/bounded-map.ts";
import { SECOND } from "../../core/time.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { LONGEST_PAUSE, Web, type WebHistory, WebMark } from "../../traffic/history/web-history.ts";
import { Trait } from "../../traffic/messages/visit.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { RowModel } from "../row-model.ts";
import { rowAbout, webFinding } from "../web-finding.ts";
import { WEB_SCAN_PROFILE, type WebScanFeatures, webScanFeatures } from "./features.ts";
import { blockEvidenceOf, reasonsFor } from "./verdict.ts";

/** Before ten missing paths, less what fades meanwhile, there is nothing to judge. */
const LEAST_PATHS = 9.5;
/** A slow scanner waits between paths, and any scanner between its stages. */
const QUIET = { least: 3600 * SECOND, gaps: 6 };
const MOST_EXAMPLES = 1000;

/** Scores a client's record each time that it asks for another path that is not there. */
export class WebScanDetector implements Detector {
  readonly needs = ["http"] as const;
  private readonly history: WebHistory;
  private readonly model: RowModel;
  /** By source and target, the latest sensitive path. */
  private readonly examples = new BoundedMap<string, string>(MOST_EXAMPLES);

  constructor(private readonly context: DetectorContext) {
    this.history = context.history.web;
    this.model = new RowModel(WEB_SCAN_PROFILE, context);
  }

  get judged(): number {
    return this.model.judged;
  }

  observe(request: HttpRequest): void {
    const { isNewMiss, slot, visit } = this.history;
    // A missing icon is no more of a scan, whatever its client did before.
    if (!isNewMiss || visit.traits & Trait.customary) return;
    const pair = `${request.ends.client} ${request.ends.server}`;
    const examples = [...new Set([this.examples.get(pair) ?? visit.missed, visit.missed])];
    if (visit.traits & Trait.sensitive) this.examples.set(pair, visit.missed);
    if (this.history.tally(slot, Web.newMisses, Span.day) < LEAST_PATHS) return;
    const features = webScanFeatures(this.history);
    const [score] = this.model.score([{ profile: WEB_SCAN_PROFILE, ...rowAbout(request), features }]);
    if (score >= this.model.threshold) this.report(request, features, score, examples);
  }

  private report(request: HttpRequest, features: WebScanFeatures, score: number, examples: string[]): void {
    const { history } = this;
    const { slot } = history;
    const first = Math.min(request.time, history.mark(slot, WebMark.firstMiss));
    const events = history.mark(slot, WebMark.unreportedMisses);
    const gap = (request.time - first) / features.missing_paths_1d;
    this.context.report({
      kind: "web-scan",
      model: this.model.name,
      score,
      start: Math.min(request.time, history.mark(slot, WebMark.firstUnreported)),
      quiet: Math.min(LONGEST_PAUSE, Math.max(QUIET.least, QUIET.gaps * gap)),
      explain: () => ({ reasons: reasonsFor(features, examples), evidence: featureRow(WEB_SCAN_PROFILE, features) }),
      ...webFinding(history, request, events, blockEvidenceOf(features, history)),
    });
    history.setMark(slot, WebMark.unreportedMisses, 0);
  }
}
