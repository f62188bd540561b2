import type { IncomingHttpHeaders } from "node:http";
import type { Receipt } from "../outbox.ts";
import type { Summary } from "../summary.ts";

/** What one chat service wants of an incoming webhook. */
export interface ChatService {
  /** Matches the host and path of its webhooks' URLs. */
  readonly urls: RegExp;
  /** Added to the URL. */
  readonly query?: Readonly<Record<string, string>>;
  message(summary: Summary): object;
  /** What an answer with a status of success says, beyond that. */
  receipt(headers: IncomingHttpHeaders, body: string): Receipt;
}
