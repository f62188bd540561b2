import { isIpv4, Network } from "../../core/address.ts";
import { countOf } from "../../core/format-count.ts";
import { LOCAL_NETWORKS } from "../../core/local-networks.ts";
import type { BlockEvidence } from "../../incidents/finding.ts";
import type { Ends } from "../../input/messages/message.ts";
import type { GuessingFeatures } from "./features.ts";

// People fail a few times, and a client with a stale password fails without end. Only a guesser keeps changing what it
// tries, so a block needs that to show. The counts of different things fade, so their limits lie between whole numbers.

/** More than a person makes, or a few behind one address. A client that is known, or shows no change, gets more. */
const FAILURES = { least: 10, known: 20, stranger: 20 };
/** No one person has so many passwords, or shares one with so many accounts. */
const VARIETY = { passwords: 7.5, users: 7.5, ratio: 4.5, unrefused: 9.5 };
/** A person may try a few spellings of their name. */
const UNKNOWN_USERS = 4.5;
/** One password has two sizes if it also answers a prompt. A few programs send theirs again, but seldom side by side. */
const HIDDEN = { sizes: 3, changeShare: 0.25, changes: 2, connections: 4 };
/** Few enough for a client that was set up wrong. */
const FEW = 2.5;

export interface Circumstances {
  readonly mayHaveLoggedIn: boolean;
  /** It is outside, and the service had been watched for a day without it, so it is no client whose password went stale. */
  readonly isStranger: boolean;
  readonly ends?: Ends;
}

export function isOutside(source: Network, server: Network): boolean {
  const site = new Network(server.words, isIpv4(server.words) ? 112 : 48);
  return ![site, ...LOCAL_NETWORKS].some((network) => network.overlaps(source));
}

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
  const goesOnToBrowse = row.has_logged_in && row.pages_per_login > 2;
  return (
    row.is_web === 1 && row.users_1d > 0 && !goesOnToBrowse && passwords >= VARIETY.unrefused && manyPasswords(row)
  );
}

function evidenceOfChange(row: GuessingFeatures): string | false {
  if (row.users_today >= VARIETY.users) return `about ${countOf(row.users_today, "account")}`;
  const sizesVary = row.password_sizes_today >= HIDDEN.sizes && row.size_change_share >= HIDDEN.changeShare;
  if (sizesVary || row.password_changes_in_a_row >= HIDDEN.changes) return "passwords of different lengths";
  if (row.connections_retrying >= HIDDEN.connections)
    return `one password after another on ${row.connections_retrying} connections at once`;
  return manyPasswords(row);
}

/** Whether the client meets the bar for a block, which is evidence that no honest client produces. */
export function blockEvidenceOf(
  row: GuessingFeatures,
  { mayHaveLoggedIn, isStranger, ends }: Circumstances,
): BlockEvidence {
  if (ends?.proxy !== undefined) return { doubt: `it comes through the proxy ${ends.proxy}, so block it there` };
  const failures = row.failures_in_a_row;
  // One account of its own does not excuse a guesser.
  const variety = guessesAtForm(row) || (failures >= FAILURES.known && (manyPasswords(row) || sprayedPassword(row)));
  if (variety) return { grounds: variety };
  if (row.has_logged_in || row.has_logged_in_anywhere)
    return { doubt: "it has logged in before, so its password may have changed" };
  if (row.has_worked) return { doubt: "it has used the service before, so its password may have changed" };
  if (failures === 0 && ends?.logged) return { doubt: "the log does not show whether its logins failed" };
  if (failures === 0) return { doubt: "no login was seen to fail; the server's own log would show it" };
  const failed = countOf(failures, "failed login");
  if (row.unknown_users_today >= UNKNOWN_USERS)
    return {
      grounds: `${failed} and no success, on about ${countOf(row.unknown_users_today, "account")} that do not exist`,
    };
  if (failures < FAILURES.least) return { doubt: "people who mistype fail as often" };
  const change = evidenceOfChange(row);
  if (change) return { grounds: `${failed} and no success, with ${change}` };
  const wrongPasswords = failures - row.key_failures_in_a_row;
  if (wrongPasswords < FAILURES.least) return { doubt: "only its keys were refused" };
  if (row.passwords_1d < FEW * (row.users_1d || 1))
    return { doubt: "it repeats its password, like a client that is set up wrong" };
  // SSH names no account in packets, but it shows its successes.
  if (mayHaveLoggedIn && !row.is_ssh)
    return { doubt: "its earlier logins may have succeeded, so its password may have changed" };
  if (isStranger && wrongPasswords >= FAILURES.stranger)
    return { grounds: `${failed} and no success, from an outside address that is new to the service` };
  return { doubt: "nothing shows that its password changes, so it may be a client with a stale one" };
}
