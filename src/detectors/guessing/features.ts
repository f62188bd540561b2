import { SECOND } from "../../core/time.ts";
import { Scope } from "../../traffic/history/history-key.ts";
import { Span } from "../../traffic/history/history-table.ts";
import { Use, type UseHistory, UseMark } from "../../traffic/history/use-history.ts";
import { KNOWN_FOR } from "./account-history.ts";
import type { Conduct } from "./conduct-history.ts";

export const GUESSING_PROFILE = "guessing";

/** The try in hand. */
export interface Attempt {
  readonly time: number;
  readonly service: string;
  readonly isLoginService: boolean;
}

const per = (amount: number, whole: number): number => (whole > 0 ? amount / whole : Number.NaN);

/** The tries of the client's streak. One try may have shown both as a login and as a connection. */
export function triesOf(history: UseHistory): number {
  const mark = (which: UseMark): number => history.mark(history.slots[Scope.client], which);
  return Math.max(mark(UseMark.failures) + mark(UseMark.unseen), mark(UseMark.brief));
}

/** Of the client, the source and the service that `history` has just added to. Counts over a span fade. */
export function guessingFeatures(history: UseHistory, attempt: Attempt, conduct: Conduct) {
  const [client, source, service] = [Scope.client, Scope.source, Scope.service].map((scope) => history.slots[scope]);
  const mark = (which: UseMark): number => history.mark(client, which);
  const day = (tally: Use, slot = client): number => history.tally(slot, tally, Span.day);
  const tries = (span: Span, slot = client): number =>
    Math.max(
      history.tally(slot, Use.failures, span) + history.tally(slot, Use.unseen, span),
      history.tally(slot, Use.brief, span),
    );
  const isRecent = (time: number): number => Number(time > 0 && attempt.time - time < KNOWN_FOR);
  const mean = (logs: Use): number => per(day(logs), day(Use.brief));
  const spread = (logs: Use, squares: Use): number => Math.sqrt(Math.max(0, mean(squares) - mean(logs) ** 2));
  const logins = day(Use.failures) + day(Use.unseen) + day(Use.successes);
  const [users, passwords] = [Use.newUsers, Use.newPasswords].map(
    (tally) => Math.min(day(tally), logins) || Number.NaN,
  );
  const streak = triesOf(history);
  return {
    tries_in_a_row: streak,
    failures_in_a_row: mark(UseMark.failures),
    key_failures_in_a_row: mark(UseMark.keyFailures),
    unseen_in_a_row: mark(UseMark.unseen),
    connections_in_a_row: mark(UseMark.brief),
    seconds_between_tries: per((mark(UseMark.streakEnd) - mark(UseMark.streakStart)) / SECOND, streak - 1),
    tries_10m: tries(Span.tenMinutes),
    tries_1h: tries(Span.hour),

    has_logged_in: isRecent(mark(UseMark.lastSuccess)),
    has_worked: isRecent(mark(UseMark.lastWork)),
    has_logged_in_anywhere: isRecent(history.mark(source, UseMark.lastSuccess)),
    success_share: per(day(Use.successes), logins),
    worked_share: per(day(Use.worked), day(Use.worked) + day(Use.brief)),

    users_1d: users,
    passwords_1d: passwords,
    passwords_per_user: passwords / (users || 1),
    passwords_10m: history.tally(client, Use.newPasswords, Span.tenMinutes) || Number.NaN,
    clear_share: per(mark(UseMark.inTheClear), mark(UseMark.failures) + mark(UseMark.unseen)),
    users_today: history.usersToday,
    unknown_users_today: Math.min(day(Use.newUnknownUsers), history.usersToday),
    pages_per_login: attempt.service === "http" ? per(day(Use.otherPages), logins) : Number.NaN,

    is_web: Number(attempt.service === "http"),
    is_ssh: Number(attempt.service === "ssh"),
    is_login_service: Number(attempt.isLoginService),
    sent_bytes: Math.exp(mean(Use.sentLogs)),
    sent_spread: spread(Use.sentLogs, Use.sentLogSquares),
    reply_bytes: Math.exp(mean(Use.replyLogs)),
    reply_spread: spread(Use.replyLogs, Use.replyLogSquares),
    connection_seconds: Math.exp(mean(Use.durationLogs)),

    source_failures_elsewhere_1d: Math.max(0, day(Use.failures, source) - day(Use.failures)),
    others_failures_1h: Math.max(
      0,
      history.tally(service, Use.failures, Span.hour) - history.tally(client, Use.failures, Span.hour),
    ),
    service_new_clients_1d: day(Use.newPartners, service),
    service_success_share: per(day(Use.successes, service), day(Use.successes, service) + day(Use.failures, service)),
    service_worked_share: per(day(Use.worked, service), day(Use.worked, service) + day(Use.brief, service)),

    even_intervals: conduct.evenIntervals,
    quick_changes: conduct.quickChanges,
    typed_share: conduct.typedShare,
    idle_accounts: conduct.idleAccounts,
    used_accounts: conduct.usedAccounts,
    meets_fault: Number(conduct.meetsFault),
    is_partly_taken: Number(conduct.isPartlyTaken),
    may_have_logged_in: Number(conduct.mayHaveLoggedIn),
  };
}

export type GuessingFeatures = ReturnType<typeof guessingFeatures>;
