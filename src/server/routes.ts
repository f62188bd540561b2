import type { IncomingMessage } from "node:http";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance } from "fastify";
import * as v from "valibot";
import { InputError } from "../core/errors.ts";
import { describeService } from "../respond/blocking/service.ts";
import type { Store } from "../respond/store/store.ts";
import { type BlockPage, LIMITS, type Overview } from "./api.ts";
import { removeBlock, restoreBlock } from "./block-changes.ts";
import { checkCapture } from "./capture-check.ts";
import type { VerdictSettings } from "./options.ts";
import { readOverview } from "./overview.ts";
import { Refusal } from "./refusal.ts";
import type { StoreLink } from "./store-link.ts";
import { limitedUpload, tooLarge } from "./upload.ts";
import { checkUrls } from "./url-check.ts";

/** Real captures shrink far less than this; a file that is made to exhaust its reader shrinks far more. */
const MOST_EXPANSION = 8;
const HANDOVER_MS = 500;
const LAST_DATE = Date.UTC(9999, 0);

const whole = (most: number) => v.pipe(v.string(), v.digits(), v.toNumber(), v.minValue(1), v.maxValue(most));
const shortText = v.pipe(v.string(), v.maxLength(255), v.trim());
const limit = v.optional(whole(LIMITS.rows), "50");
const OVERVIEW = v.object({ span: v.optional(whole(366 * 86_400)), until: v.optional(whole(LAST_DATE)), limit });
const BLOCKS = v.object({ search: v.optional(shortText, ""), limit });
const ADDRESS = v.object({ address: shortText });
const CAPTURE = v.object({ name: v.optional(shortText, "the capture") });

function parse<Schema extends v.GenericSchema>(schema: Schema, query: unknown): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, query);
  if (!success) throw new InputError(`${v.getDotPath(issues[0])}: ${issues[0].message}`);
  return output;
}

export function addStoreRoutes(api: FastifyInstance, link: StoreLink, uploadBytes: number): void {
  const requireStore = async (): Promise<Store> => {
    const store = await link.current();
    if (!store) throw new Refusal(404, `there is no store at ${link.path}`);
    return store;
  };
  api.get("/overview", async ({ query }): Promise<Overview> => {
    const [asked, store] = [parse(OVERVIEW, query), await link.current()];
    return { storePath: resolve(link.path), uploadBytes, data: store && readOverview(store, asked) };
  });
  api.get("/blocks", async ({ query }): Promise<BlockPage> => {
    const [{ search, limit }, store] = [parse(BLOCKS, query), await link.current()];
    const { blocks = [], count = 0 } = store?.findBlocks(search, limit) ?? {};
    const described = blocks.map((block) => ({ ...block, scope: describeService(block.service) }));
    return { now: Date.now(), blocks: described, count };
  });
  api.post("/blocks/remove", async ({ query }) => removeBlock(await requireStore(), parse(ADDRESS, query).address));
  api.post("/blocks/restore", async ({ query }) => restoreBlock(await requireStore(), parse(ADDRESS, query).address));
}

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
  let busy = false;
  api.removeAllContentTypeParsers();
  api.addContentTypeParser("*", (_, __, done) => done(null));
  api.post("/capture", async ({ query, headers, raw }, reply) => {
    const { name } = parse(CAPTURE, query);
    if (Number(headers["content-length"]) > uploadBytes) {
      reply.header("connection", "close");
      throw tooLarge(name, uploadBytes);
    }
    // One that was just cancelled may still be winding down.
    if (busy) await sleep(HANDOVER_MS);
    if (busy) throw new Refusal(429, "another capture is being judged; try again when it is done");
    busy = true;
    const left = new AbortController();
    reply.raw.once("close", () => left.abort());
    const body = raw.iterator({ destroyOnReturn: false });
    const content = limitedUpload(body, name, uploadBytes);
    try {
      return await checkCapture(content, { name, settings, mostBytes: MOST_EXPANSION * uploadBytes }, left.signal);
    } finally {
      busy = false;
      discardRest(raw, uploadBytes);
    }
  });
}
