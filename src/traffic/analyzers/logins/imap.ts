import { type AppProtocol, Claim, type Connection } from "../analyzer.ts";
import { beginsWith, find, SPACE } from "../bytes.ts";
import { claimBy } from "../recognise.ts";
import { commandIn, LineAnalyzer } from "./line-analyzer.ts";
import { credentials, verdictOfRefusal } from "./login-analyzer.ts";
import { SaslExchange } from "./sasl.ts";

const LONGEST_TAG = 32;
const LONGEST_COMMAND = 4096;
/** A quoted string, the announcement of a counted one, or a bare word. */
const ARGUMENT = /^ *(?:"((?:[^"\\]|\\.)*)"|\{(\d+)\+?\}\n|([^ ]*))/;
const GOES_ON = /\{\d+\+?\}$/;

/** The first argument, and the text after it. */
function splitArgument(text: string): [string, string] {
  const [{ length }, quoted, count, word] = ARGUMENT.exec(text) as RegExpExecArray;
  const end = length + Number(count ?? 0);
  return [quoted?.replace(/\\(.)/g, "$1") ?? word ?? text.slice(length, end), text.slice(end)];
}

/** The tag is the key of a try. */
class ImapAnalyzer extends LineAnalyzer {
  /** The lines of a command that a counted string has split. */
  private begun = "";
  private exchange?: SaslExchange;
  private tag = "";
  private tlsTag?: string;

  constructor(connection: Connection) {
    super(connection, "imap");
  }

  protected takeCommand(line: string, time: number): number {
    const command = this.begun + line;
    this.begun = !this.exchange && command.length < LONGEST_COMMAND && GOES_ON.test(line) ? `${command}\n` : "";
    if (this.exchange) this.exchange.add(line);
    else if (this.begun === "") this.takeWholeCommand(command, time);
    if (this.exchange?.credentials) this.begin(this.exchange.credentials, time, this.tag);
    if (this.exchange?.isOver) this.exchange = undefined;
    return 0;
  }

  private takeWholeCommand(command: string, time: number): void {
    const { verb: tag, argument: rest } = commandIn(command);
    const { verb, argument } = commandIn(rest);
    this.tag = tag.slice(-LONGEST_TAG);
    if (verb === "AUTHENTICATE") this.exchange = new SaslExchange(argument);
    else if (verb === "STARTTLS") this.tlsTag = this.tag;
    else if (verb === "LOGIN") {
      const [user, more] = splitArgument(argument);
      this.begin(credentials(user, splitArgument(more)[0]), time, this.tag);
    }
  }

  protected takeReply(line: string, time: number): void {
    const { verb: whole, argument } = commandIn(line);
    const [tag, status] = [whole.slice(-LONGEST_TAG), commandIn(argument).verb];
    if (tag === "*" && status === "PREAUTH") this.connection.stop();
    if (tag === "*" || tag === "+") return;
    if (tag === this.tag) this.exchange = undefined;
    const tried = this.take(tag);
    if (status === "NO") this.report(tried, verdictOfRefusal(argument), time);
    else if (status === "OK" && tag === this.tlsTag) this.connection.handOver();
    else if (status === "OK" && tried) {
      this.report(tried, "succeeded", time);
      this.connection.stop();
    }
  }
}

export const IMAP: AppProtocol = {
  name: "imap",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    if (!fromClient) return claimBy("* ok", bytes, at, end, Claim.server);
    const tagEnd = find(bytes, at, Math.min(end, at + LONGEST_TAG), SPACE);
    return beginsWith(bytes, tagEnd, end, " login ") ? Claim.client : Claim.no;
  },
  open: (connection) => new ImapAnalyzer(connection),
};
