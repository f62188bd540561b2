import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { claimBy } from "../recognise.ts";
import { commandIn, LineAnalyzer, replyCode } from "./line-analyzer.ts";
import { credentials, UNSEEN, verdictOfRefusal } from "./login-analyzer.ts";
import { SMTP } from "./smtp.ts";

enum Reply {
  ready = 220,
  loggedIn = 230,
  tlsAccepted = 234,
  needsPassword = 331,
  needsAccount = 332,
  notLoggedIn = 530,
}

class FtpAnalyzer extends LineAnalyzer {
  private user = "";
  /** The number of the last USER line. A server may ask for no password. */
  private lastUser = -1;
  private wantsPassword = false;

  constructor(connection: Connection) {
    super(connection, "ftp");
  }

  protected takeCommand(line: string, time: number): number {
    const { verb, argument } = commandIn(line);
    if (verb === "USER") {
      this.user = credentials(argument).user;
      this.lastUser = this.asked;
    } else if (verb === "PASS") this.begin(credentials(this.user, argument), time, this.asked);
    return 0;
  }

  override read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    // A mail server greets with the same code, and need not name its protocol.
    const claim = from.isClient && this.asked === 0 ? SMTP.recognise?.(bytes, at, end, true) : Claim.no;
    if (claim !== Claim.client) return super.read(bytes, at, end, from);
    this.connection.handOver(SMTP);
    return at;
  }

  protected takeReply(line: string, time: number): void {
    const code = replyCode(line);
    if (code < 200 || code === Reply.ready) return;
    const answered = this.nextAnswered();
    const tried = this.take(answered) ?? (answered === 0 && this.wantsPassword ? UNSEEN : undefined);
    if (code === Reply.loggedIn || (tried && code === Reply.needsAccount)) {
      const unasked = answered === this.lastUser ? credentials(this.user, undefined, "unknown") : UNSEEN;
      this.report(tried ?? unasked, "succeeded", time);
      this.connection.stop();
    } else if (code === Reply.tlsAccepted) this.connection.handOver();
    else if (code === Reply.notLoggedIn) this.report(tried, verdictOfRefusal(line), time);
    this.wantsPassword = code === Reply.needsPassword;
  }
}

export const FTP: AppProtocol = {
  name: "ftp",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    // Only the server's greeting tells a hasty client of FTP from one of POP3.
    if (fromClient) return claimBy("user ", bytes, at, end, Claim.maybe);
    return (
      claimBy("220 ", bytes, at, end, Claim.server) ||
      claimBy("220-", bytes, at, end, Claim.server) ||
      claimBy("331 ", bytes, at, end, Claim.server)
    );
  },
  open: (connection) => new FtpAnalyzer(connection),
};
