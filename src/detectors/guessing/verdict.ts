import { countOf } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { FoundSource } from "../../incidents/finding.ts";
import type { Ends } from "../../input/messages/message.ts";
import type { GuessingFeatures } from "./features.ts";

/** Packets cannot always tell a refused key from a wrong password, so they get two sessions' worth of mistakes. */
const FAILURES = { logged: 5, seen: 7, sprayed: 3 };
/** No one person has so many passwords, or shares one with so many accounts. */
const VARIETY = { passwords: 7.5, users: 7.5, ratio: 3, failures: 20 };
/** A server that takes only keys never sees a guesser's password, but it does see the accounts. */
const ACCOUNTS_FOR_KEYS = 2.5;
/** Few enough for a client that was set up wrong. */
const FEW = 2.5;

function varietyOf({ users_1d: users, passwords_1d: passwords }: GuessingFeatures): string | undefined {
  if (passwords >= VARIETY.passwords && passwords >= VARIETY.ratio * (users || 1))
    return `about ${countOf(passwords, "different password")}`;
  if (users >= VARIETY.users && users >= VARIETY.ratio * passwords)
    return `${countOf(passwords, "password")} on about ${countOf(users, "account")}`;
  return undefined;
}

/** Whether the client meets the bar for a block: repeated failures with no success, which no honest client produces. */
export function caseOf(
  row: GuessingFeatures,
  mayHaveLoggedIn: boolean,
  ends?: Ends,
): Pick<FoundSource, "grounds" | "doubt"> {
  if (ends?.proxy !== undefined) return { doubt: `it comes through the proxy ${ends.proxy}, so block it there` };
  const failures = row.failures_in_a_row;
  const variety = varietyOf(row);
  // How a web form went is partly a guess, but what was typed into it is not. Nor does one account of its own excuse a guesser.
  const isGuessing = row.is_web ? row.pages_per_login <= 2 || !row.has_logged_in : failures >= VARIETY.failures;
  if (variety && isGuessing) return { grounds: variety };
  if (row.has_logged_in || row.has_logged_in_anywhere)
    return { doubt: "it has logged in before, so its password may have changed" };
  if (row.has_worked) return { doubt: "it has used the service before, so its password may have changed" };
  if (failures === 0 && ends?.logged) return { doubt: "the log does not show whether its logins failed" };
  if (failures === 0) return { doubt: "no login was seen to fail; the server's own log would show it" };
  // SSH names no account in packets, but it shows its successes.
  if (mayHaveLoggedIn && !row.is_ssh && !(row.users_1d >= FEW || row.passwords_1d >= FEW))
    return { doubt: "its earlier logins may have succeeded, so its password may have changed" };
  const counted = row.users_1d >= ACCOUNTS_FOR_KEYS ? failures : failures - row.key_failures_in_a_row;
  const sprays =
    ends?.logged && row.users_1d >= ACCOUNTS_FOR_KEYS && failures - row.key_failures_in_a_row >= FAILURES.sprayed;
  if (!sprays && counted < (ends?.logged ? FAILURES.logged : FAILURES.seen)) {
    return { doubt: counted < failures ? "only its keys were refused" : "too few of its logins have failed" };
  }
  if (row.passwords_1d < FEW && !(row.users_1d >= FEW))
    return { doubt: "it repeats one password, like a client that is set up wrong" };
  return { grounds: `${countOf(failures, "failed login")} and no success` };
}

export function reasonsFor(row: GuessingFeatures): string[] {
  const tries = row.tries_in_a_row;
  const span = tries > 1 ? ` in ${formatDuration(row.seconds_between_tries * (tries - 1))}` : "";
  const known = row.has_logged_in || row.has_worked;
  return [
    row.failures_in_a_row > 0 && `${countOf(row.failures_in_a_row, "login")} refused${span}`,
    row.failures_in_a_row === 0 &&
      row.unseen_in_a_row > 0 &&
      `${countOf(row.unseen_in_a_row, "login")}${span}, whose outcome is not visible`,
    row.failures_in_a_row + row.unseen_in_a_row === 0 &&
      tries > 0 &&
      `${countOf(tries, "short connection")} to a login service${span}`,
    !known && (row.failures_in_a_row > 0 ? "it has never been seen to log in" : "it has never gone on to do any work"),
    row.users_1d >= 2 && `about ${countOf(row.users_1d, "account")} tried`,
    row.passwords_1d >= 2 && `about ${countOf(row.passwords_1d, "different password")}`,
    row.others_failures_1h >= 10 &&
      `other sources failed about ${countOf(row.others_failures_1h, "login")} within an hour`,
  ].filter((reason) => typeof reason === "string");
}
