import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Counters } from "../../core/counters.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { toEveLine } from "../eve.ts";
import { RecurringFault } from "../recurring-fault.ts";
import type { IncidentReport, ReportSink } from "../report.ts";
import type { ChatService } from "./chat/chat-service.ts";
import { DISCORD } from "./chat/discord.ts";
import { SLACK } from "./chat/slack.ts";
import { TEAMS } from "./chat/teams.ts";
import { Outbox, type OutboxLimits, type Receipt } from "./outbox.ts";
import { everyRecord, oncePerIncident, type Selection } from "./selection.ts";
import { parseHeader, parseWebhookFormat, parseWebhookUrl, type WebhookSettings } from "./settings.ts";
import { summarise } from "./summary.ts";

const SERVICES = { eve: undefined, slack: SLACK, discord: DISCORD, teams: TEAMS };
const MOST_ANSWER_BYTES = 4096;

const mayPassLater = (status: number): boolean => status >= 500 || status === 408 || status === 429;

/** Undefined for a receiver of EVE records. */
export function chatServiceOf({ url, format }: WebhookSettings): ChatService | undefined {
  if (format !== undefined) return SERVICES[parseWebhookFormat(format)];
  const { hostname, pathname } = parseWebhookUrl(url);
  return Object.values(SERVICES).find((service) => service?.urls.test(hostname + pathname));
}

/** `Retry-After` is a number of seconds or a date, which is on the receiver's own clock. */
function askedPauseMs({ headers: { "retry-after": after = "", date = "" } }: IncomingMessage): number {
  if (/^[\d.]*$/.test(after)) return 1000 * Number(after);
  return Math.max(0, Date.parse(after) - (Date.parse(date) || Date.now()));
}

async function startOf(response: IncomingMessage): Promise<string> {
  let body = "";
  for await (const chunk of response) {
    body += chunk;
    if (body.length > MOST_ANSWER_BYTES) break;
  }
  return body;
}

/** Posts each EVE record, or to a chat service one message an incident. */
export class Webhook implements ReportSink {
  private readonly url: URL;
  private readonly headers: Record<string, string>;
  private readonly chat?: ChatService;
  private readonly select: Selection;
  private readonly outbox: Outbox;

  constructor(settings: WebhookSettings, { onNotice }: RunOptions = {}, limits?: Partial<OutboxLimits>) {
    this.url = parseWebhookUrl(settings.url);
    this.chat = chatServiceOf(settings);
    for (const [name, value] of Object.entries(this.chat?.query ?? {})) this.url.searchParams.set(name, value);
    const own = Object.fromEntries(settings.headers?.map(parseHeader) ?? []);
    this.headers = { "content-type": "application/json", "user-agent": "weir", ...own };
    this.select = (this.chat ? oncePerIncident : everyRecord)(settings);
    // The rest of the URL often holds a secret.
    const faults = new RecurringFault(`post to ${this.url.origin}`, onNotice);
    this.outbox = new Outbox((body, signal) => this.post(body, signal), faults, limits);
  }

  get counters(): Counters {
    return { webhookDeliveries: this.outbox.delivered, webhookLosses: this.outbox.lost };
  }

  write(report: IncidentReport): void {
    const key = this.select(report);
    if (key === undefined) return;
    this.outbox.add(key, this.chat ? JSON.stringify(this.chat.message(summarise(report))) : toEveLine(report));
  }

  close(): Promise<void> {
    return this.outbox.close();
  }

  /** Redirects are not followed. */
  private async post(body: string, signal: AbortSignal): Promise<Receipt> {
    const { url, headers, chat } = this;
    const request = (url.protocol === "https:" ? httpsRequest : httpRequest)(url, { method: "POST", headers, signal });
    const [response] = (await once(request.on("error", () => {}).end(body), "response")) as [IncomingMessage];
    // The status has been given, so an answer that breaks off is no reason to post again.
    const answer = await startOf(response).catch(() => "");
    const { statusCode: status = 500 } = response;
    if (status < 300) return chat?.receipt(response.headers, answer) ?? {};
    const hint = status === 400 && !chat ? "; a chat service needs --webhook-format" : "";
    return { fault: `status ${status}${hint}`, final: !mayPassLater(status), pauseMs: askedPauseMs(response) };
  }
}
