import { SECOND } from "../../../core/time.ts";
import type { HttpRequest } from "../../../input/messages/message.ts";
import type { Connection } from "../analyzer.ts";

const MOST_PIPELINED = 64;
/** What a request is taken to cost beside its text. */
const REQUEST_BYTES = 512;
const WAIT = { afterSilence: 10 * SECOND, inAll: 60 * SECOND };

/** One connection's requests, from their first lines until they are answered. Responses come in the same order. */
export class Exchanges {
  /** The request that is still being read. Nothing is added to one that has been emitted, and so masked. */
  unfinished?: HttpRequest;
  private readonly waiting: HttpRequest[] = [];
  private held = 0;
  /** How many requests were emitted before their responses came, and the last one's method. */
  private owed = 0;
  private owedMethod = "";

  constructor(private readonly connection: Connection) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  /** The request that the next response answers, unless it was not seen or is gone. */
  get next(): HttpRequest | undefined {
    return this.owed > 0 || this.waiting.length === 0 ? undefined : this.waiting[0];
  }

  get nextMethod(): string {
    return this.owed > 0 ? this.owedMethod : (this.next?.method ?? "");
  }

  add(request: HttpRequest): void {
    if (this.waiting.length >= MOST_PIPELINED) this.giveUp();
    this.waiting.push(request);
    this.unfinished = request;
    this.hold(REQUEST_BYTES + request.uri.length);
  }

  hold(bytes: number): void {
    this.held += bytes;
    this.connection.hold(bytes);
  }

  /** The next response has told all that it will. */
  answer(): void {
    if (this.owed > 0) this.owed--;
    else this.emitFirst();
  }

  /** Responses were missed. Few clients send a request before the last is answered, so the newest is the one that waits. */
  realign(): void {
    while (this.waiting.length > 1) this.emitFirst();
    this.owed = 0;
  }

  review(now: number): void {
    const { waiting } = this;
    while (waiting.length > 0) {
      const isSilent = waiting[0] !== this.unfinished && Math.abs(now - this.connection.lastSeen) >= WAIT.afterSilence;
      if (!isSilent && Math.abs(now - waiting[0].time) < WAIT.inAll) return;
      this.giveUp();
    }
  }

  private giveUp(): void {
    this.owed++;
    this.owedMethod = this.waiting[0].method;
    this.emitFirst();
  }

  private emitFirst(): void {
    const request = this.waiting.shift();
    if (!request) return;
    if (request === this.unfinished) this.unfinished = undefined;
    this.hold(-Math.ceil(this.held / (this.waiting.length + 1)));
    this.connection.sink.emit(request);
  }
}
