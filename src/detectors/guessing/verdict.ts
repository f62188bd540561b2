import { countOf } from "../../core/format-count.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import type { Ends } from "../../input/messages/message.ts";
import type { GuessingFeatures } from "./features.ts";

// The counts of different things fade, so their limits lie between whole numbers.

/** More than a person makes, or a few behind one address. A client that is known gets more. */
const FAILURES = { least: 10, known: 20 };
/** No one person has so many passwords, or shares one with so many accounts. */
const VARIETY = { passwords: 7.5, users: 7.5, ratio: 4.5, unrefused: 9.5 };
/** Nobody types this fast, nor do a few people at once. */
const MACHINE = { failures: 5, passwords: 4.5, seconds: 0.8 };
/** Several people behind one address may each be refused a few times. A guesser that acts as one gains only these. */
const TYPED = { share: 0.8, failures: 30 };
/** A password that ends in a one-time code changes at most this often in ten minutes. */
const ONE_TIME_CODES = 24;
/** A person may try a few spellings of their name. */
const UNKNOWN_USERS = 6.5;
/** Fewer may be chance. */
const PROGRAM = { evenIntervals: 3, quickChanges: 2 };
/** What a program must try before it can be no job with a stale password. */
const SEARCH = { accounts: 5, usedAccounts: 1, othersFailures: 10 };
const MAY_HAVE_LOGGED_IN = "some of its logins may have succeeded, so its password may have changed";

const manyPasswords = ({ passwords_1d, passwords_per_user }: GuessingFeatures): string | false =>
  passwords_1d >= VARIETY.passwords &&
  passwords_per_user >= VARIETY.ratio &&
  `about ${countOf(passwords_1d, "different password")}`;

const sprayedPassword = ({ users_1d: users, passwords_1d: passwords }: GuessingFeatures): string | false =>
  users >= VARIETY.users &&
  users >= VARIETY.ratio * passwords &&
  `${countOf(passwords, "password")} on about ${countOf(users, "account")}`;

/** How a web form went is partly a guess, but what was typed into it for one account is not. */
function guessesAtForm(row: GuessingFeatures): string | false {
  const passwords = row.has_logged_in ? row.passwords_10m : row.passwords_1d;
  const goesOnToBrowse = row.has_logged_in && row.pages_per_login > 0.5 && passwords < ONE_TIME_CODES;
  return (
    row.is_web === 1 && row.users_1d > 0 && !goesOnToBrowse && passwords >= VARIETY.unrefused && manyPasswords(row)
  );
}

const manyAccounts = ({ users_today }: GuessingFeatures): string | false =>
  users_today >= VARIETY.users && `about ${countOf(users_today, "account")}`;

/** A person fails five times too, but not with a program's timing. A job has the timing, but keeps to its own account. */
function searchesByProgram(row: GuessingFeatures): string | false {
  const {
    even_intervals: evenIntervals,
    quick_changes: quickChanges,
    idle_accounts: idleAccounts,
    used_accounts: usedAccounts,
  } = row;
  const haste = quickChanges >= PROGRAM.quickChanges && "faster than people type";
  // So many people try five passwords that some would keep time by chance.
  if (row.passwords_per_user >= MACHINE.passwords)
    return haste && `${haste}, with about ${countOf(row.passwords_1d, "different password")}`;
  const pace = haste || (evenIntervals >= PROGRAM.evenIntervals && "at even intervals");
  // A job's list of accounts can go stale too. But they exist, each has its own password, and it fails alone.
  const isNoList =
    row.unknown_users_today > idleAccounts / 2 ||
    (row.others_failures_1h >= SEARCH.othersFailures && !(row.passwords_1d > idleAccounts / 2));
  const walksAccounts = idleAccounts >= SEARCH.accounts && usedAccounts <= SEARCH.usedAccounts && isNoList;
  return walksAccounts && pace && `${pace}, on ${countOf(idleAccounts, "account")} that nobody uses`;
}

/** Whether the client meets the bar for a block: more failures than people make, and no sign that its password is only stale. */
export function blockEvidenceOf(row: GuessingFeatures, ends?: Ends): BlockEvidence {
  if (ends?.proxy !== undefined) return { doubt: `it comes through the proxy ${ends.proxy}, so block it there` };
  const failures = row.failures_in_a_row;
  // One account of its own does not excuse a guesser.
  const variety = guessesAtForm(row) || (failures >= FAILURES.known && (manyPasswords(row) || sprayedPassword(row)));
  if (variety) return { grounds: variety };
  if (row.is_web && row.has_logged_in && failures === 0)
    return { doubt: "the site answers as it may to a right password" };
  if (row.has_logged_in || row.has_logged_in_anywhere)
    return { doubt: "it has logged in before, so its password may have changed" };
  if (row.has_worked) return { doubt: "it has used the service before, so its password may have changed" };
  if (failures === 0 && ends?.logged) return { doubt: "the log does not show whether its logins failed" };
  if (failures === 0) return { doubt: "no login was seen to fail; the server's own log would show it" };
  if (row.meets_fault) return { doubt: "its account has stopped working for others too" };
  if (row.is_partly_taken) return { doubt: MAY_HAVE_LOGGED_IN };
  if (row.typed_share >= TYPED.share && failures < TYPED.failures)
    return { doubt: "its passwords are typed at a prompt" };
  const failed = countOf(failures, "failed login");
  if (row.unknown_users_today >= UNKNOWN_USERS)
    return {
      grounds: `${failed} and no success, on about ${countOf(row.unknown_users_today, "account")} that do not exist`,
    };
  const wrongPasswords = failures - row.key_failures_in_a_row;
  const isMachine = wrongPasswords >= MACHINE.failures && row.seconds_between_tries < MACHINE.seconds;
  if (isMachine && (row.is_ssh || row.passwords_per_user >= MACHINE.passwords))
    return { grounds: `${failed} and no success, faster than people type` };
  const search = wrongPasswords >= MACHINE.failures && !row.may_have_logged_in && searchesByProgram(row);
  if (search) return { grounds: `${failed} and no success, ${search}` };
  if (failures < FAILURES.least) return { doubt: "people who mistype fail as often" };
  if (row.passwords_1d >= VARIETY.passwords && row.passwords_per_user < 2 && failures < FAILURES.known)
    return { doubt: "each account has a password of its own, as in a list that has gone stale" };
  const change = manyAccounts(row) || manyPasswords(row);
  if (change) return { grounds: `${failed} and no success, with ${change}` };
  if (wrongPasswords < FAILURES.least) return { doubt: "only its keys were refused" };
  if (row.clear_share === 1) return { doubt: "it repeats its passwords, like a client that is set up wrong" };
  // SSH names no account in packets, but it shows its successes.
  if (row.may_have_logged_in && !row.is_ssh) return { doubt: MAY_HAVE_LOGGED_IN };
  // A hidden password may be one stale one. But sparing those spares most guessers, and such a client never got in.
  return { grounds: `${failed} and no success` };
}
