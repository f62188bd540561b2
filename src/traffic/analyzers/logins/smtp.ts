import { type AppProtocol, Claim, type Connection } from "../analyzer.ts";
import { beginsWith, find, LINE_FEED } from "../bytes.ts";
import { claimBy } from "../recognise.ts";
import { commandIn, LineAnalyzer, replyCode } from "./line-analyzer.ts";
import { UNSEEN } from "./login-analyzer.ts";
import { SaslExchange } from "./sasl.ts";

enum Reply {
  ready = 220,
  authenticated = 235,
  challenge = 334,
  sendMail = 354,
  badCredentials = 535,
}

class SmtpAnalyzer extends LineAnalyzer {
  private exchange?: SaslExchange;

  constructor(connection: Connection) {
    super(connection, "smtp");
  }

  protected takeCommand(line: string, time: number): number {
    const { verb, argument } = commandIn(line);
    if (this.exchange) this.exchange.add(line);
    else if (verb === "AUTH") this.exchange = new SaslExchange(argument);
    else if (verb === "STARTTLS") this.tlsRequest = this.asked;
    else if (verb === "BDAT") return Number(/^\d{1,9}/.exec(argument)?.[0] ?? 0);
    if (this.exchange?.credentials) this.begin(this.exchange.credentials, time, this.asked);
    if (this.exchange?.isOver) this.exchange = undefined;
    return 0;
  }

  protected takeReply(line: string, time: number): void {
    const code = replyCode(line);
    if (code === 0 || (code === Reply.ready && this.answered + 1 !== this.tlsRequest)) return;
    const answered = this.nextAnswered();
    const tried = this.take(answered);
    if (code === Reply.challenge) {
      // The mechanism has one more round.
      if (tried) this.begin(tried, time, answered + 1);
      return;
    }
    if (answered === this.asked) this.exchange = undefined;
    if (code === Reply.badCredentials) this.report(tried ?? (answered === 0 ? UNSEEN : undefined), "failed", time);
    else if (code === Reply.authenticated) this.report(tried ?? UNSEEN, "succeeded", time);
    else if (code === Reply.ready) this.connection.handOver();
    if (code === Reply.authenticated || code === Reply.sendMail) this.connection.stop();
  }
}

function namesSmtp(bytes: Uint8Array, at: number, end: number): boolean {
  const lineEnd = find(bytes, at, end, LINE_FEED);
  for (let place = at; place < lineEnd; place++) if (beginsWith(bytes, place, lineEnd, " esmtp")) return true;
  return false;
}

export const SMTP: AppProtocol = {
  name: "smtp",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    if (!fromClient) return beginsWith(bytes, at, end, "220") && namesSmtp(bytes, at, end) ? Claim.server : Claim.no;
    return claimBy("ehlo", bytes, at, end, Claim.client) || claimBy("helo", bytes, at, end, Claim.client);
  },
  open: (connection) => new SmtpAnalyzer(connection),
};
