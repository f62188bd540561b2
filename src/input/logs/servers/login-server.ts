import { type Ends, type Login, NO_FINGERPRINT } from "../../messages/message.ts";

/** Gives the logins that one message tells of. `process` names its host and process. */
export type LoginReader = (time: number, process: string, message: string) => readonly Login[];

/** A program that tells syslog how each login went. */
export interface LoginServer {
  /** Its name in syslog. */
  readonly program: RegExp;
  /** Whether a journal entry is truly its own, by the executable's name, the user and the systemd unit. */
  wrote(command: string, isRoot: boolean, unit: string): boolean;
  /** Gives a reader for one file. */
  open(): LoginReader;
}

/** More tries than this in one line are not counted. */
export const MOST_REPEATS = 100;
export const MOST_CONNECTIONS = 10_000;

export function loggedLogin(time: number, ends: Ends, service: string, user: string, succeeded: boolean): Login {
  const outcome = succeeded ? "succeeded" : "failed";
  return { type: "login", time, ends, service, user, outcome, method: "password", fingerprint: NO_FINGERPRINT };
}
