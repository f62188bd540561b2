import { type AppProtocol, Claim, type Connection } from "../analyzer.ts";
import { claimBy } from "../recognise.ts";
import { commandIn, LineAnalyzer } from "./line-analyzer.ts";
import { credentials, verdictOfRefusal } from "./login-analyzer.ts";
import { SaslExchange } from "./sasl.ts";

class Pop3Analyzer extends LineAnalyzer {
  private isGreeted = false;
  private user?: string;
  private exchange?: SaslExchange;

  constructor(connection: Connection) {
    super(connection, "pop3");
  }

  protected takeCommand(line: string, time: number): number {
    const { verb, argument } = commandIn(line);
    if (this.exchange) this.exchange.add(line);
    else if (verb === "AUTH") this.exchange = new SaslExchange(argument);
    else if (verb === "USER") this.user = credentials(argument).user;
    else if (verb === "PASS" && this.user !== undefined) this.begin(credentials(this.user, argument), time, this.asked);
    else if (verb === "APOP") this.begin(credentials(argument.split(" ", 1)[0]), time, this.asked);
    else if (verb === "STLS") this.tlsRequest = this.asked;
    if (this.exchange?.credentials) this.begin(this.exchange.credentials, time, this.asked);
    if (this.exchange?.isOver) this.exchange = undefined;
    return 0;
  }

  protected takeReply(line: string, time: number): void {
    const isOk = line.startsWith("+OK");
    if (!line.startsWith("+") && !line.startsWith("-ERR")) return;
    if (!this.isGreeted) {
      this.isGreeted = true;
      return;
    }
    const answered = this.nextAnswered();
    const tried = this.take(answered);
    if (!isOk && line.startsWith("+")) {
      if (tried) this.begin(tried, time, answered + 1);
      return;
    }
    if (answered === this.asked) this.exchange = undefined;
    this.report(tried, isOk ? "succeeded" : verdictOfRefusal(line), time);
    if (isOk && tried) this.connection.stop();
    else if (isOk && answered === this.tlsRequest) this.connection.handOver();
  }
}

export const POP3: AppProtocol = {
  name: "pop3",
  gives: "login",
  recognise: (bytes, at, end, fromClient) =>
    fromClient ? claimBy("capa\r", bytes, at, end, Claim.maybe) : claimBy("+ok ", bytes, at, end, Claim.server),
  open: (connection) => new Pop3Analyzer(connection),
};
