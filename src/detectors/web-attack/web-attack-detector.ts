import { SECOND } from "../../core/time.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { HttpRequest } from "../../input/messages/message.ts";
import type { Payload } from "../../input/messages/request-digest.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { isSuccess, Seen, SUSPECT_WORTH, Web, type WebHistory, WebMark } from "../../traffic/history/web-history.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { webFinding } from "../web-finding.ts";
import { WEB_ATTACK_PROFILE } from "./features.ts";
import { PayloadFinder } from "./payload-finder.ts";
import {
  type AttackRecord,
  blockEvidenceOf,
  couldBeGrounds,
  reasonsFor,
  TECHNIQUE_NAMES,
  techniqueOf,
} from "./verdict.ts";

/** A bot that tries its one exploit every few hours is one attack. */
const QUIET = 6 * 3600 * SECOND;

/** Reports each request that holds an attack, and keeps count of how many different ones its client has sent. */
export class WebAttackDetector implements Detector {
  readonly needs = ["http"] as const;
  private readonly history: WebHistory;
  private readonly finder: PayloadFinder;

  constructor(private readonly context: DetectorContext) {
    this.history = context.history.web;
    this.finder = new PayloadFinder(context);
  }

  get judged(): number {
    return this.finder.judged;
  }

  observe(request: HttpRequest): void {
    const { history } = this;
    if (history.slot < 0) return;
    const payload = request.digest ? request.digest.payload : this.finder.find(request);
    if (!payload) return;
    this.count(request, payload);
    const [record, { status }] = [this.recordOf(request), request];
    this.context.report({
      kind: "web-attack",
      model: payload.model,
      score: payload.score,
      start: request.time,
      quiet: QUIET,
      explain: () => ({
        reasons: reasonsFor(payload, status, record),
        evidence: featureRow(WEB_ATTACK_PROFILE, payload.features),
      }),
      ...webFinding(history, request, 1, blockEvidenceOf(record)),
    });
  }

  private count({ status, time }: HttpRequest, payload: Payload): void {
    const { history } = this;
    const { slot } = history;
    const earlier = time - history.mark(slot, WebMark.lastAttack) > QUIET ? 0 : history.mark(slot, WebMark.techniques);
    history.setMark(slot, WebMark.techniques, earlier | (1 << TECHNIQUE_NAMES.indexOf(techniqueOf(payload))));
    history.setMark(slot, WebMark.lastAttack, time);
    history.add(slot, Web.worth, SUSPECT_WORTH);
    history.add(slot, Web.attacks);
    if (isSuccess(status)) history.add(slot, Web.attacksServed);
    if (!history.mayBeLed && couldBeGrounds(payload))
      history.add(slot, Web.newAttacks, history.novelty.add(slot, Seen.attacks, payload.pattern));
  }

  private recordOf({ time }: HttpRequest): AttackRecord {
    const { history } = this;
    const { slot } = history;
    const day = (tally: Web): number => history.tally(slot, tally, Span.day);
    return {
      attacks: day(Web.attacks),
      served: day(Web.attacksServed),
      different: day(Web.newAttacks),
      differentLately: history.tally(slot, Web.newAttacks, Span.tenMinutes),
      techniques: TECHNIQUE_NAMES.filter((_, bit) => history.mark(slot, WebMark.techniques) & (1 << bit)),
      isUser: history.saysCrawler || history.followsLinks || this.context.history.use.knows(history.addresses, time),
    };
  }
}
