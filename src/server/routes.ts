import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import * as v from "valibot";
import { LIMITS } from "./api.ts";
import { checkCapture } from "./capture-check.ts";
import type { VerdictSettings } from "./options.ts";
import { parseQuery, shortText } from "./query.ts";
import { Refusal } from "./refusal.ts";
import { limitedUpload, tooLarge } from "./upload.ts";
import { checkUrls } from "./url-check.ts";

/** Real captures shrink far less than this; a file that is made to exhaust its reader shrinks far more. */
const MOST_EXPANSION = 8;
const HANDOVER_MS = 500;

const CAPTURE = v.object({ name: v.optional(shortText, "the capture"), tab: v.optional(shortText) });

/** Takes the body as text whatever its declared type, since curl calls everything a form. */
export function addUrlRoute(api: FastifyInstance): void {
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", { parseAs: "buffer", bodyLimit: LIMITS.urlBytes }, (_, body, done) => done(null, body));
  api.post<{ Body?: Buffer }>("/urls", ({ body }) => checkUrls(new TextDecoder().decode(body)));
}

/** A browser reads no answer until it has sent everything, so the rest of a refused upload is taken and dropped. */
function discardRest(body: IncomingMessage, mostBytes: number): void {
  let bytes = 0;
  body.removeAllListeners("readable").on("data", ({ length }: Buffer) => {
    bytes += length;
    if (bytes > mostBytes) body.destroy();
  });
  body.resume();
}

export function addCaptureRoute(api: FastifyInstance, settings: VerdictSettings, uploadBytes: number): void {
  let running: { tab?: string; stop: AbortController } | undefined;
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", (_, __, done) => done(null));
  api.post("/capture", async ({ query, headers, raw }, reply) => {
    const { name, tab } = parseQuery(CAPTURE, query);
    if (Number(headers["content-length"]) > uploadBytes) {
      reply.header("connection", "close");
      throw tooLarge(name, uploadBytes);
    }
    // A tab sends one at a time, so its last has been cancelled, though what that had sent may still be unread.
    const isBusy = (): boolean => running !== undefined && (tab === undefined || running.tab !== tab);
    // One that was just cancelled may still be winding down.
    if (isBusy()) await sleep(HANDOVER_MS);
    if (isBusy()) throw new Refusal(429, "another capture is being judged; try again when it is done");
    running?.stop.abort();
    const left = new AbortController();
    running = { tab, stop: left };
    reply.raw.once("close", () => left.abort());
    const body = raw.iterator({ destroyOnReturn: false });
    const content = limitedUpload(body, name, uploadBytes);
    try {
      return await checkCapture(content, { name, settings, mostBytes: MOST_EXPANSION * uploadBytes }, left.signal);
    } catch (error) {
      throw left.signal.aborted ? new Refusal(409, `${name} was cancelled`) : error;
    } finally {
      if (running?.stop === left) running = undefined;
      discardRest(raw, uploadBytes);
    }
  });
}
