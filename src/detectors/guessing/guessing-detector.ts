import { formatAddress, Network } from "../../core/address.ts";
import { SECOND } from "../../core/time.ts";
import { featureRow } from "../../incidents/finding.ts";
import type { Login } from "../../input/messages/message.ts";
import { DESTINATION } from "../../input/packets/packet.ts";
import type { EndedConversation } from "../../traffic/conversations/ended-conversation.ts";
import { Scope } from "../../traffic/history/history-key.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { Use, type UseHistory, UseMark } from "../../traffic/history/use-history.ts";
import type { Observation } from "../../traffic/observation.ts";
import { LOGIN_SERVICES } from "../../traffic/services.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import type { JudgedRow } from "../row-model.ts";
import { RowModel } from "../row-model.ts";
import { ConductHistory } from "./conduct-history.ts";
import type { GuessingFeatures } from "./features.ts";
import { GUESSING_PROFILE, guessingFeatures, triesOf } from "./features.ts";
import { reasonsFor } from "./reasons.ts";
import { blockEvidenceOf } from "./verdict.ts";

/** Before this many tries there is nothing to judge. */
const LEAST = { failures: 2, hidden: 5, hiddenElsewhere: 16, variety: 2.5, freshFailures: 10 };
/** A long streak is scored again whenever it has grown by this factor. */
const GROWTH = 1.125;
const SCORED_EACH_TIME = 16;
/** A slow guesser waits minutes between tries. */
const QUIET = { least: 600 * SECOND, most: 7200 * SECOND, gaps: 4 };
/** Logs and packets may both tell of one try. */
const SERIES = { logged: 50, seen: 51 };
const REPORTED = [UseMark.connections, UseMark.packets, UseMark.bytes];

interface Suspect extends JudgedRow {
  readonly port: number;
  readonly service: string;
  readonly features: GuessingFeatures;
}

/** A login, or a connection that may have held some. */
type Try = Login | EndedConversation;

/** Scores a client's record each time that it tries to log in and is not seen to succeed. */
export class GuessingDetector implements Detector {
  // History counts the requests between logins.
  readonly needs = ["login", "conversation", "http"] as const;
  private readonly history: UseHistory;
  private readonly conducts: ConductHistory;
  private readonly model: RowModel;

  constructor(private readonly context: DetectorContext) {
    this.history = context.history.use;
    this.conducts = new ConductHistory(context.history);
    this.model = new RowModel(GUESSING_PROFILE, context);
  }

  get judged(): number {
    return this.model.judged;
  }

  observe(observation: Observation): void {
    if (observation.type === "login") this.conducts.addLogin(observation);
    if ((observation.type !== "login" && observation.type !== "conversation") || !this.history.inStreak) return;
    const isLoginService =
      observation.type === "login" ||
      LOGIN_SERVICES.has(observation.destinationPort) ||
      this.mark(UseMark.failures) + this.mark(UseMark.unseen) > 0;
    const count = triesOf(this.history);
    const scoredAt = this.mark(UseMark.scoredAt);
    const least = isLoginService ? LEAST.hidden : LEAST.hiddenElsewhere;
    const enough = this.mark(UseMark.failures) >= LEAST.failures || count >= least;
    const due =
      enough &&
      !this.repeatsItself(observation) &&
      count !== scoredAt &&
      (count >= GROWTH * scoredAt || count < SCORED_EACH_TIME);
    if (!due && this.mark(UseMark.score) === 0) return;
    const row = this.rowOf(observation, isLoginService);
    if (due) this.score(row, count);
    else this.model.load(row);
    if (this.mark(UseMark.score) === 0) return;
    const unreported = this.mark(UseMark.reportedAt) === 0 ? this.mark(UseMark.streakStart) : 0;
    this.report(observation, row, Math.max(0, count - this.mark(UseMark.reportedAt)), unreported);
    this.history.setMark(this.client, UseMark.reportedAt, count);
    for (const mark of REPORTED) this.history.setMark(this.client, mark, 0);
  }

  private get client(): number {
    return this.history.slots[Scope.client];
  }

  private mark(which: UseMark): number {
    return this.history.mark(this.client, which);
  }

  /** A client that is seen to send one password for one account guesses nothing. After midnight each counts again. */
  private repeatsItself(attempt: Try): boolean {
    // The packets may show what a log does not.
    const least = Math.min(LEAST.freshFailures, this.mark(UseMark.failures));
    if (attempt.type === "login" && attempt.ends.logged && this.conducts.of(attempt.time).freshFailures < least)
      return true;
    const isSeen =
      this.mark(UseMark.inTheClear) >= Math.max(1, this.mark(UseMark.failures) + this.mark(UseMark.unseen));
    return (
      isSeen &&
      [Use.newPasswords, Use.newUsers].every(
        (tally) => this.history.tally(this.client, tally, Span.day) < LEAST.variety,
      )
    );
  }

  /** Only a score that reaches the threshold is kept, and then for the whole streak, so that its incident counts all of it. */
  private score(row: Suspect, count: number): void {
    const [score] = this.model.score([row]);
    this.history.setMark(this.client, UseMark.scoredAt, count);
    if (score >= this.model.threshold) this.history.setMark(this.client, UseMark.score, score);
  }

  private rowOf(attempt: Try, isLoginService: boolean): Suspect {
    const [address, target, port, time] =
      attempt.type === "login"
        ? [Network.parse(attempt.ends.client).words, attempt.ends.server, attempt.ends.serverPort, attempt.time]
        : [attempt.addresses, formatAddress(attempt.addresses, DESTINATION), attempt.destinationPort, attempt.end];
    const service =
      attempt.service === "tls" || attempt.service === "" ? (LOGIN_SERVICES.get(port) ?? "") : attempt.service;
    const features = guessingFeatures(this.history, { time, service, isLoginService }, this.conducts.of(time));
    const protocol = attempt.type === "login" ? attempt.ends.protocol : attempt.protocol;
    const source = this.history.sourceOf(this.client, address);
    return { profile: GUESSING_PROFILE, time, source, target, protocol, port, service, features };
  }

  private report(
    attempt: Try,
    { time, source, target, protocol, port, service, features }: Suspect,
    events: number,
    since: number,
  ): void {
    const ends = attempt.type === "login" ? attempt.ends : undefined;
    const provedHandshake = attempt.type === "login" ? attempt.ends.proved : attempt.proved;
    this.context.report({
      kind: "password-guessing",
      model: this.model.name,
      score: this.mark(UseMark.score),
      target: Network.parse(target),
      protocol,
      service: service || undefined,
      targetPort: port || undefined,
      series: ends?.logged ? SERIES.logged : SERIES.seen,
      start: Math.min(time, since) || time,
      end: time,
      quiet: Math.min(QUIET.most, Math.max(QUIET.least, QUIET.gaps * SECOND * features.seconds_between_tries || 0)),
      events,
      conversations: this.mark(UseMark.connections),
      packets: this.mark(UseMark.packets),
      bytes: this.mark(UseMark.bytes),
      sources: [
        {
          address: source,
          weight: events,
          takesPart: true,
          provedHandshake,
          ...blockEvidenceOf(features, ends),
        },
      ],
      sourceCount: 1,
      explain: () => ({ reasons: reasonsFor(features), evidence: featureRow(GUESSING_PROFILE, features) }),
    });
  }
}
