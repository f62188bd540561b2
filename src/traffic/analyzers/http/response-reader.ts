import { mayOfferPassword } from "../../messages/offered.ts";
import { Claim, type Connection } from "../analyzer.ts";
import { beginsWith, find, SPACE, textOf } from "../bytes.ts";
import { claimBy } from "../recognise.ts";
import type { Exchanges } from "./exchanges.ts";
import { headerValue, MessageReader, numberAt, Part } from "./message-reader.ts";
import { skipBlanks } from "./request-line.ts";
import type { RequestReader } from "./request-reader.ts";

const LOCATION = "location:";
const LONGEST_LOCATION = 2048;
const MOST_PAGE = 1 << 14;
const [SWITCHING, OK, NO_CONTENT, REDIRECTION, NOT_MODIFIED, REFUSAL] = [101, 200, 204, 300, 304, 400];

export function claimResponse(bytes: Uint8Array, at: number, end: number): Claim {
  return claimBy("http/1.", bytes, at, end, Claim.server);
}

export class ResponseReader extends MessageReader {
  /** A response to the first of the waiting requests has begun. More is awaited only for its length or its page. */
  private isAnswering = false;
  private wantsPage = false;
  private status = 0;

  constructor(
    connection: Connection,
    private readonly exchanges: Exchanges,
    private readonly requests: RequestReader,
  ) {
    super(connection);
  }

  protected claim(bytes: Uint8Array, at: number, end: number): Claim {
    return claimResponse(bytes, at, end);
  }

  protected takeFirstLine(bytes: Uint8Array, at: number, end: number): void {
    const { exchanges } = this;
    if (this.part === Part.lost) exchanges.realign();
    const code = skipBlanks(bytes, find(bytes, at, end, SPACE), end);
    this.status = numberAt(bytes, code, Math.min(code + 3, end), 10) || 0;
    if (this.status < OK && this.status !== SWITCHING) return;
    const request = exchanges.next;
    if (request) request.status = this.status;
    this.isAnswering = request !== undefined || exchanges.nextMethod !== "";
    if (request === exchanges.unfinished) this.requests.refuseBody();
  }

  protected takeHeader(bytes: Uint8Array, at: number, end: number): void {
    if (this.status < REDIRECTION || this.status >= REFUSAL || !beginsWith(bytes, at, end, LOCATION)) return;
    const request = this.isAnswering ? this.exchanges.next : undefined;
    if (request) request.location = headerValue(bytes, at + LOCATION.length, Math.min(end, at + LONGEST_LOCATION));
  }

  protected endHeaders(isWhole: boolean): void {
    if (!isWhole) return;
    const { status } = this;
    const method = this.exchanges.nextMethod;
    const isTunnel = method === "CONNECT" && status >= OK && status < REDIRECTION;
    this.part = Part.firstLine;
    if (isTunnel || status < OK || method === "HEAD" || status === NO_CONTENT || status === NOT_MODIFIED) {
      this.endMessage(0);
      if (isTunnel) this.connection.handOver();
      else if (status === SWITCHING) this.connection.stop();
      return;
    }
    const request = this.isAnswering ? this.exchanges.next : undefined;
    this.wantsPage = status === OK && request !== undefined && mayOfferPassword(request);
    if (!this.isChunked && !this.wantsPage) this.endMessage(this.length);
    // A body of no stated length runs to the connection's end.
    if (!this.isChunked && Number.isNaN(this.length)) this.length = Number.POSITIVE_INFINITY;
    this.expectBody();
  }

  protected takeBody(bytes: Uint8Array, at: number, end: number): boolean {
    const request = this.wantsPage ? this.exchanges.next : undefined;
    if (!request) return false;
    const kept = Math.min(end - at, MOST_PAGE - request.page.length);
    request.page += textOf(bytes, at, at + kept);
    this.exchanges.hold(kept);
    if (request.page.length >= MOST_PAGE) this.stopWaiting();
    return this.wantsPage;
  }

  /** Emits the request that is being answered, though the response goes on. */
  stopWaiting(): void {
    this.endMessage(this.isChunked ? Number.NaN : this.length);
  }

  protected endMessage(length: number): void {
    this.wantsPage = false;
    if (!this.isAnswering) return;
    const request = this.exchanges.next;
    if (request) request.responseBytes = Number.isFinite(length) ? length : Number.NaN;
    this.isAnswering = false;
    this.exchanges.answer();
  }
}
