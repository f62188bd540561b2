import { countOf } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { GuessingFeatures } from "./features.ts";

export function reasonsFor(row: GuessingFeatures): string[] {
  const tries = row.tries_in_a_row;
  const span = tries > 1 ? ` in ${formatDuration(row.seconds_between_tries * (tries - 1))}` : "";
  const known = row.has_logged_in || row.has_logged_in_anywhere || row.has_worked;
  return [
    row.failures_in_a_row > 0 && `${countOf(row.failures_in_a_row, "login")} refused${span}`,
    row.failures_in_a_row === 0 &&
      row.unseen_in_a_row > 0 &&
      `${countOf(row.unseen_in_a_row, "login")}${span}, whose outcome is not visible`,
    row.failures_in_a_row + row.unseen_in_a_row === 0 &&
      tries > 0 &&
      `${countOf(tries, "short connection")}${row.is_login_service ? " to a login service" : ""}${span}`,
    !known && (row.failures_in_a_row > 0 ? "it has never been seen to log in" : "it has never gone on to do any work"),
    row.users_1d >= 2 && `about ${countOf(row.users_1d, "account")} tried`,
    row.passwords_1d >= 2 && `about ${countOf(row.passwords_1d, "different password")}`,
    row.others_failures_1h >= 10 &&
      `other sources failed about ${countOf(row.others_failures_1h, "login")} within an hour`,
  ].filter((reason) => typeof reason === "string");
}
