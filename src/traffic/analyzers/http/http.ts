import { Analyzer, type AppProtocol, Claim, type Connection, type Sender } from "../analyzer.ts";
import { LINE_FEED, RETURN } from "../bytes.ts";
import { Exchanges } from "./exchanges.ts";
import { Part } from "./message-reader.ts";
import { claimRequest } from "./request-line.ts";
import { RequestReader } from "./request-reader.ts";
import { claimResponse, ResponseReader } from "./response-reader.ts";

const MOST_BLANK_BYTES = 16;

class HttpAnalyzer extends Analyzer {
  private readonly exchanges: Exchanges;
  private readonly requests: RequestReader;
  private readonly responses: ResponseReader;
  private hasResponded = false;

  constructor(connection: Connection) {
    super(connection);
    this.exchanges = new Exchanges(connection);
    this.requests = new RequestReader(connection, this.exchanges);
    this.responses = new ResponseReader(connection, this.exchanges, this.requests);
  }

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const { requests, connection } = this;
    if (from.isClient) {
      if (!requests.mayTunnel || requests.part !== Part.firstLine || claimRequest(bytes, at, end) !== Claim.no) {
        return requests.read(bytes, at, end, from);
      }
      // The client did not wait for its tunnel. Its bytes do, unless the proxy's answer is never seen.
      if (from.isCut) connection.handOver();
      return at;
    }
    if (!this.hasResponded) {
      const claim = claimResponse(bytes, at, end);
      this.hasResponded = claim !== Claim.maybe;
      // A guesser could open with a request to hide what it then says to another kind of server.
      if (claim === Claim.no && connection.ends.proved && bytes[at] > RETURN) {
        connection.handOver();
        return at;
      }
    }
    return this.responses.read(bytes, at, end, from);
  }

  override lose(length: number, from: Sender): void {
    this.hasResponded ||= !from.isClient;
    (from.isClient ? this.requests : this.responses).lose(length);
  }

  override review(now: number): boolean {
    if (this.responses.part > Part.headers) this.responses.stopWaiting();
    this.exchanges.review(now);
    return !this.exchanges.isEmpty;
  }

  override close(): boolean {
    this.responses.stopWaiting();
    return !this.exchanges.isEmpty;
  }

  override end(): void {
    this.exchanges.review(Number.POSITIVE_INFINITY);
  }
}

export const HTTP: AppProtocol = {
  name: "http",
  gives: "http",
  recurs: true,
  recognise(bytes, start, end) {
    let at = start;
    while (at < end && at - start < MOST_BLANK_BYTES && (bytes[at] === RETURN || bytes[at] === LINE_FEED)) at++;
    return claimResponse(bytes, at, end) === Claim.server
      ? Claim.server
      : claimRequest(bytes, at, end) || claimResponse(bytes, at, end);
  },
  open: (connection) => new HttpAnalyzer(connection),
};
