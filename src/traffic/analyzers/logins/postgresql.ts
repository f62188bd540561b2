import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { int32 } from "../bytes.ts";
import type { Cursor } from "../cursor.ts";
import { FramedAnalyzer } from "./framed-analyzer.ts";
import { credentials } from "./login-analyzer.ts";

const VERSION = 3;
/** Stands for the version in a request to cancel a query, or to encrypt. */
const SPECIAL = 1234;
const LONGEST_STARTUP = 10_000;
const LONGEST_MESSAGE = 1 << 20;
const [AUTHENTICATION, ERROR, PASSWORD, NOTICE] = Buffer.from("REpN");
/** The one-byte answers to a request to encrypt. */
const [WITH_TLS, IN_THE_CLEAR] = Buffer.from("SN");
enum Request {
  none = 0,
  clearText = 3,
  md5 = 5,
  sasl = 10,
  saslContinue = 11,
}
const BY_PASSWORD = [Request.clearText, Request.md5, Request.saslContinue];
const [INVALID_PASSWORD, INVALID_AUTHORIZATION] = ["28P01", "28000"];
/** PgBouncer gives one code to every error. */
const WRONG_CREDENTIALS = /authentication failed|no such user|role .* does not exist/;

class PostgresqlAnalyzer extends FramedAnalyzer {
  private isStarted = false;
  private asksToEncrypt = false;
  private user = "";
  private request?: Request;

  constructor(connection: Connection) {
    super(connection, "postgresql");
  }

  protected measure(header: Cursor, from: Sender): number {
    if (!from.isClient && this.asksToEncrypt) return 1;
    const typeBytes = from.isClient && !this.isStarted ? 0 : 1;
    const length = header.skip(typeBytes).number(4);
    return length > LONGEST_MESSAGE ? 0 : typeBytes + length;
  }

  protected takeMessage(message: Cursor, { isClient, time }: Sender): void {
    if (isClient && !this.isStarted) {
      this.takeStartup(message.skip(4));
      return;
    }
    const type = message.byte();
    message.skip(4);
    if (isClient) {
      if (type === PASSWORD) this.takePassword(message, time);
    } else if (this.asksToEncrypt) {
      this.asksToEncrypt = false;
      if (type === WITH_TLS) this.connection.handOver();
      else if (type !== IN_THE_CLEAR) this.connection.stop();
    } else if (type === ERROR) this.takeError(message, time);
    else if (type === AUTHENTICATION) {
      this.request = message.number(4);
      if (this.request === Request.none && this.isOpen()) this.succeed(time);
    } else if (this.request === Request.none && type !== NOTICE) this.succeed(time);
  }

  private takeStartup(message: Cursor): void {
    this.asksToEncrypt = message.number(2) === SPECIAL;
    this.isStarted = !this.asksToEncrypt;
    for (message.skip(2); message.left > 0; ) {
      const [name, value] = [message.terminatedText(), message.terminatedText()];
      if (name === "user") this.user = value;
    }
  }

  private takePassword(message: Cursor, time: number): void {
    const { request = Request.md5, user } = this;
    if (request === Request.sasl) return;
    this.take();
    const password = request === Request.clearText ? message.terminatedText() : undefined;
    this.begin(credentials(user, password, BY_PASSWORD.includes(request) ? "password" : "unknown"), time);
  }

  /** A server that trusts a client says so before it looks for the role, so only the next message tells. */
  private succeed(time: number): void {
    this.report(this.take() ?? credentials(this.user, undefined, "unknown"), "succeeded", time);
    this.connection.stop();
  }

  private takeError(message: Cursor, time: number): void {
    const fields = new Map<string, string>();
    while (message.left > 1) fields.set(message.text(1), message.terminatedText());
    const [code, tried] = [fields.get("C"), this.take()];
    const isWrong = code === INVALID_PASSWORD || WRONG_CREDENTIALS.test(fields.get("M") ?? "");
    // Without a password, the same code says that no rule lets this address in.
    if (isWrong || (tried && code === INVALID_AUTHORIZATION)) {
      this.report(tried ?? credentials(this.user, undefined, "unknown"), "failed", time);
    }
    this.connection.stop();
  }
}

export const POSTGRESQL: AppProtocol = {
  name: "postgresql",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    if (bytes[at] !== 0 || !fromClient) return Claim.no;
    if (end - at < 8) return Claim.maybe;
    const [length, major, minor] = [int32(bytes, at), int32(bytes, at + 4) >>> 16, bytes[at + 6]];
    const isStartup = major === VERSION && minor === 0 && length > 8 && length <= LONGEST_STARTUP;
    return isStartup || (major === SPECIAL && (length === 8 || length === 16)) ? Claim.client : Claim.no;
  },
  open: (connection) => new PostgresqlAnalyzer(connection),
};
