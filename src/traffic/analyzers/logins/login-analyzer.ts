import { SECOND } from "../../../core/time.ts";
import { fingerprint, type Login, type LoginOutcome, NO_FINGERPRINT } from "../../../input/messages/message.ts";
import { Analyzer, type Connection } from "../analyzer.ts";

export type Credentials = Pick<Login, "user" | "method" | "fingerprint" | "typed">;
/** What an answer says of a try. Undefined where it is not about the credentials. */
export type Verdict = LoginOutcome | undefined;

const LONGEST_USER = 100;
const MOST_TRIES = 1024;
const TRY_BYTES = 256;
/** Some servers make a guesser wait a quarter of a minute for each answer. */
const ANSWER_WAIT = 45 * SECOND;

/** Only the password's fingerprint is kept. Leave the password out where it is not sent in the clear. */
export function credentials(user: string, password?: string, method: Login["method"] = "password"): Credentials {
  return {
    // A copy, since a slice would keep alive the line that holds the password.
    user: Buffer.from(user.slice(0, LONGEST_USER), "latin1").toString("latin1"),
    method,
    fingerprint: password === undefined ? NO_FINGERPRINT : fingerprint(password),
  };
}

/** For an answer whose question was not seen. */
export const UNSEEN = credentials("");

const NOT_ABOUT_CREDENTIALS =
  /too many (?:\w+ )?(?:connect|users|clients|sess)|maximum (?:number|conn)|temporar|try again|unavailable|in-use|login-delay|\[(?:sys\/|limit|serverbug|privacy)|(?:plain|clear) ?text|encrypt|\b(?:start)?tls\b|\bssl\b|(?:unknown|invalid|unsupported|unrecogni[sz]ed) (?:command|auth\w* mech)|not supported|abort|cancel|base64/i;

/** For protocols that have one code for every refusal, and give the reason in words. */
export function verdictOfRefusal(words: string): Verdict {
  return NOT_ABOUT_CREDENTIALS.test(words) ? undefined : "failed";
}

/** Keeps each try until its answer. The key is whatever joins the two in the protocol. */
export abstract class LoginAnalyzer extends Analyzer {
  private tries?: Map<number | string, { readonly credentials: Credentials; readonly time: number }>;

  constructor(
    connection: Connection,
    private readonly service: string,
  ) {
    super(connection);
  }

  override review(now: number): boolean {
    for (const [key, { time }] of this.tries ?? []) {
      if (Math.abs(now - time) < ANSWER_WAIT) return true;
      this.settle("not-visible", time, key);
    }
    return false;
  }

  /** A guesser could send a reset that the server ignores, and carry on unseen. */
  override close(): boolean {
    return true;
  }

  override end(): void {
    this.review(Number.POSITIVE_INFINITY);
  }

  protected begin(credentials: Credentials, time: number, key: number | string = 0): void {
    this.tries ??= new Map();
    this.settle("not-visible", time, key);
    if (this.tries.size >= MOST_TRIES) this.settle("not-visible", time, this.tries.keys().next().value);
    this.tries.set(key, { credentials, time });
    this.connection.hold(TRY_BYTES);
  }

  protected isOpen(key: number | string = 0): boolean {
    return this.tries?.has(key) ?? false;
  }

  /** Forgets the try under `key`, if there is one, and returns its credentials. */
  protected take(key: number | string = 0): Credentials | undefined {
    const credentials = this.tries?.get(key)?.credentials;
    if (this.tries?.delete(key)) this.connection.hold(-TRY_BYTES);
    return credentials;
  }

  protected settle(verdict: Verdict, time: number, key: number | string = 0): void {
    this.report(this.take(key), verdict, time);
  }

  protected report(credentials: Credentials | undefined, outcome: Verdict, time: number): void {
    if (!credentials || !outcome) return;
    const { service, connection } = this;
    connection.sink.emit({ type: "login", time, ends: connection.ends, service, outcome, ...credentials });
  }
}
