import { type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { find, LINE_FEED, textOf } from "../bytes.ts";
import { claimBy } from "../recognise.ts";
import { type Credentials, credentials, LoginAnalyzer, UNSEEN } from "./login-analyzer.ts";

const DEFAULT_USER = "default";
/** Enough for HELLO with its credentials. */
const MOST_WORDS = 8;
const LONGEST_WORD = 1024;
/** A server that has done this many commands without asking for a password wants none. */
const MOST_SERVED = 8;
const WRONG_PASSWORD = /^-(?:WRONGPASS|ERR invalid (?:username-)?password)/;
/** How many values follow for each that a header counts. */
const AGGREGATES: Readonly<Record<string, number | undefined>> = { "*": 1, "~": 1, ">": 1, "%": 2 };
const COUNTED_STRINGS = "$=!";

function credentialsIn(words: readonly string[]): Credentials | undefined {
  const verb = words[0]?.toUpperCase();
  if (verb === "AUTH" && words.length === 2) return credentials(DEFAULT_USER, words[1]);
  if (verb === "AUTH" && words.length === 3) return credentials(words[1], words[2]);
  const auth = verb === "HELLO" ? words.findIndex((word) => word.toUpperCase() === "AUTH") : -1;
  return auth > 0 && auth + 2 < words.length ? credentials(words[auth + 1], words[auth + 2]) : undefined;
}

/** Commands are answered in turn, so a try's key is its command's number. */
class RedisAnalyzer extends LoginAnalyzer {
  private asked = 0;
  private answered = 0;
  private served = 0;
  private words: string[] = [];
  /** How many values the current command, and the current reply, still lack. */
  private owedByClient = 0;
  private owedByServer = 0;

  constructor(connection: Connection) {
    super(connection, "redis");
  }

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const lineEnd = find(bytes, at, end, LINE_FEED);
    if (lineEnd === end) {
      // A short snap length leaves the start of a refusal, which is enough.
      if (from.isCut && !from.isClient)
        this.takeReplyLine(textOf(bytes, at, Math.min(end, at + LONGEST_WORD)), 0, from.time);
      return at;
    }
    const line = textOf(bytes, at, lineEnd).trimEnd();
    const count = Number.parseInt(line.slice(1, 10), 10);
    const length = COUNTED_STRINGS.includes(line[0]) && count >= 0 ? count : -2;
    const next = lineEnd + 1 + length + 2;
    const values = Math.max(0, (AGGREGATES[line[0]] ?? 0) * count) || 0;
    if (!from.isClient) this.takeReplyLine(line, values, from.time);
    else if (this.owedByClient > 0) {
      if (next > end && length <= LONGEST_WORD && !from.isCut) return at;
      if (this.words.length < MOST_WORDS)
        this.words.push(textOf(bytes, lineEnd + 1, Math.min(next - 2, end, lineEnd + LONGEST_WORD)));
      if (--this.owedByClient === 0) this.takeCommand(this.words.splice(0), from.time);
    } else if (line[0] === "*") this.owedByClient = values;
    else {
      if (line !== "") this.takeCommand(line.trim().split(/ +/, MOST_WORDS), from.time);
      return lineEnd + 1;
    }
    return next;
  }

  /** Which reply answers which command cannot be told until the next command. */
  override lose(_length: number, { isClient }: Sender): void {
    if (isClient) {
      this.words = [];
      this.owedByClient = 0;
      return;
    }
    this.end();
    this.answered = this.asked;
    this.owedByServer = 0;
  }

  private takeCommand(words: readonly string[], time: number): void {
    const tried = credentialsIn(words);
    this.asked++;
    if (tried) this.begin(tried, time, this.asked);
  }

  private takeReplyLine(line: string, values: number, time: number): void {
    if (this.owedByServer > 0) {
      this.owedByServer += values - 1;
      return;
    }
    this.owedByServer = values;
    const isPaired = this.answered < this.asked;
    const tried = isPaired ? this.take(++this.answered) : undefined;
    if (line[0] === "-") {
      this.served = 0;
      if (WRONG_PASSWORD.test(line)) this.report(isPaired ? tried : UNSEEN, "failed", time);
    } else {
      this.report(tried, "succeeded", time);
      if (tried || ++this.served >= MOST_SERVED) this.connection.stop();
    }
  }
}

const isDigit = (byte: number): boolean => (byte - 48) >>> 0 < 10;
const ASTERISK = 42;

export const REDIS: AppProtocol = {
  name: "redis",
  gives: "login",
  recognise(bytes, at, end, fromClient) {
    // Any word can be a command, so a guesser need not open with one of those below.
    if (!fromClient)
      return claimBy("-noauth ", bytes, at, end, Claim.server) || claimBy("-wrongpass ", bytes, at, end, Claim.server);
    if (bytes[at] !== ASTERISK) {
      return (
        claimBy("auth ", bytes, at, end, Claim.client) ||
        claimBy("hello 3 ", bytes, at, end, Claim.client) ||
        claimBy("ping\r\n", bytes, at, end, Claim.client) ||
        claimBy("info\r\n", bytes, at, end, Claim.client)
      );
    }
    let place = at + 1;
    while (place < end && place < at + 5 && isDigit(bytes[place])) place++;
    return claimBy("\r\n$", bytes, place, end, Claim.client);
  },
  open: (connection) => new RedisAnalyzer(connection),
};
