import { HttpRequest, lowerCased } from "../../../input/messages/message.ts";
import type { Claim, Connection, Sender } from "../analyzer.ts";
import { beginsWith, LINE_FEED, LOWER, textOf } from "../bytes.ts";
import type { Exchanges } from "./exchanges.ts";
import { headerValue, MessageReader, Part } from "./message-reader.ts";
import { claimRequest, methodEnd, methodText, skipBlanks, trimBlanks, versionAt } from "./request-line.ts";

const MOST_BODY = 4096;
const LONGEST_TARGET = 8192;
const LONGEST_FIELD = 4096;
const MOST_HEADERS = 8192;
const [E, H, R, U, X] = Buffer.from("ehrux");
const [HOST, AGENT, REFERRER, FORWARDED_FOR] = ["host:", "user-agent:", "referer:", "x-forwarded-for:"];

/** The header lines of one run that have no field of their own. */
const others = new Uint8Array(MOST_HEADERS);
let othersLength = 0;

export class RequestReader extends MessageReader {
  /** The last request asked for a tunnel, so what follows it need not be HTTP. */
  mayTunnel = false;
  /** The client sends its body only if the server agrees, and has sent none yet. */
  private awaitsContinue = false;
  private wantsBody = false;

  constructor(
    connection: Connection,
    private readonly exchanges: Exchanges,
  ) {
    super(connection);
  }

  override lose(length: number): void {
    // Without the name before it, a secret after the gap would not be known for one.
    this.wantsBody = false;
    super.lose(length);
  }

  /** The server has given its last word on the request that is being read. */
  refuseBody(): void {
    if (this.awaitsContinue && this.part > Part.headers) this.part = Part.firstLine;
  }

  protected claim(bytes: Uint8Array, at: number, end: number): Claim {
    return claimRequest(bytes, at, end);
  }

  protected takeFirstLine(bytes: Uint8Array, at: number, end: number, from: Sender): void {
    const request = new HttpRequest(from.time, this.connection.ends);
    const wordEnd = methodEnd(bytes, at, end);
    const target = skipBlanks(bytes, wordEnd, end);
    const targetEnd = trimBlanks(bytes, target, versionAt(bytes, target, end));
    request.method = methodText(bytes, at, wordEnd);
    request.uri = textOf(bytes, target, Math.min(targetEnd, target + LONGEST_TARGET));
    this.mayTunnel = request.method === "CONNECT";
    this.awaitsContinue = false;
    this.wantsBody = true;
    this.exchanges.add(request);
  }

  protected takeHeader(bytes: Uint8Array, at: number, lineEnd: number): void {
    const request = this.exchanges.unfinished;
    if (!request) return;
    const end = Math.min(lineEnd, at + LONGEST_FIELD);
    const initial = bytes[at] | LOWER;
    if (initial === H && request.host === "" && beginsWith(bytes, at, end, HOST)) {
      request.host = lowerCased(headerValue(bytes, at + HOST.length, end));
    } else if (initial === U && request.agent === "" && beginsWith(bytes, at, end, AGENT)) {
      request.agent = headerValue(bytes, at + AGENT.length, end);
    } else if (initial === R && request.referrer === "" && beginsWith(bytes, at, end, REFERRER)) {
      request.referrer = headerValue(bytes, at + REFERRER.length, end);
    } else if (initial === X && beginsWith(bytes, at, end, FORWARDED_FOR)) {
      // The hops that can be trusted are on the right.
      const hops = headerValue(bytes, Math.max(at + FORWARDED_FOR.length, lineEnd - LONGEST_FIELD), lineEnd);
      request.forwardedFor =
        request.forwardedFor === "" ? hops : `${request.forwardedFor}, ${hops}`.slice(-LONGEST_FIELD);
    } else {
      if (initial === E && beginsWith(bytes, at, end, "expect: 100")) this.awaitsContinue = true;
      if (request.headers.length + othersLength + end - at >= MOST_HEADERS) return;
      let to = othersLength;
      for (let place = at; place < end; place++) others[to++] = bytes[place];
      others[to] = LINE_FEED;
      othersLength = to + 1;
    }
  }

  protected endHeaders(isWhole: boolean): void {
    const request = this.exchanges.unfinished;
    if (request) {
      request.headers += textOf(others, 0, othersLength);
      this.exchanges.hold(
        othersLength + (isWhole ? request.host.length + request.agent.length + request.referrer.length : 0),
      );
      if (isWhole && !this.isChunked) request.requestBytes = this.length || 0;
    }
    othersLength = 0;
    if (isWhole) this.expectBody();
  }

  protected takeBody(bytes: Uint8Array, at: number, end: number): boolean {
    const request = this.exchanges.unfinished;
    this.awaitsContinue = false;
    if (!request || !this.wantsBody) return false;
    const kept = Math.min(end - at, MOST_BODY - request.body.length);
    request.body += textOf(bytes, at, at + kept);
    this.exchanges.hold(kept);
    return request.body.length < MOST_BODY;
  }

  protected endMessage(length: number): void {
    if (this.exchanges.unfinished) this.exchanges.unfinished.requestBytes = length;
    this.exchanges.unfinished = undefined;
    this.awaitsContinue = false;
  }
}
