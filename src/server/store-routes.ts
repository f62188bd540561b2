import { resolve } from "node:path";
import { Readable } from "node:stream";
import type { FastifyInstance } from "fastify";
import * as v from "valibot";
import { readSample } from "../respond/evidence/samples.ts";
import { MARKS } from "../respond/report.ts";
import { EXPORT_FORMATS, exportIncidents } from "../respond/search/export-incidents.ts";
import { addIgnoreRule, removeIgnoreRules } from "../respond/silence/ignore-rules.ts";
import type { Store } from "../respond/store/store.ts";
import { listUpstream, withdrawUpstream } from "../respond/upstream/manage-upstream.ts";
import { LIMITS, type Overview } from "./api.ts";
import { changeMark, removeBlock, restoreBlock } from "./block-changes.ts";
import { readOverview } from "./overview.ts";
import { readAddress, readBlocks, readIncident, readRules, readSearch } from "./pages.ts";
import { parseQuery, shortText, whole } from "./query.ts";
import { Refusal } from "./refusal.ts";
import type { StoreLink } from "./store-link.ts";

const LAST_DATE = Date.UTC(9999, 0);

const limit = v.optional(whole(LIMITS.rows), "50");
const criterion = v.optional(v.pipe(v.string(), v.maxLength(4000)));
const SCOPE = { source: criterion, target: criterion, kind: criterion, name: criterion };
const SEARCH = { ...SCOPE, address: criterion, state: criterion, mark: criterion, since: criterion, until: criterion };
const OVERVIEW = v.object({
  span: v.optional(v.lazy((text) => (text === "auto" ? v.literal("auto") : whole(366 * 86_400)))),
  until: v.optional(whole(LAST_DATE)),
  incident: v.optional(shortText),
  focus: v.optional(
    v.pipe(
      v.literal("1"),
      v.transform(() => true),
    ),
  ),
  limit,
});
const BLOCKS = v.object({ search: v.optional(shortText, ""), limit });
const EXPORT = v.object({ ...SEARCH, format: v.picklist(EXPORT_FORMATS) });

/** Every route that reads or changes the store. */
export function addStoreRoutes(api: FastifyInstance, link: StoreLink, uploadBytes: number): void {
  const requireStore = async (): Promise<Store> => {
    const store = await link.current();
    if (!store) throw new Refusal(404, `there is no store at ${link.path}`);
    return store;
  };
  const route = <Entries extends v.ObjectEntries>(
    method: "get" | "post",
    path: string,
    entries: Entries,
    answer: (store: Store, asked: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => object,
  ): void => {
    const schema = v.object(entries);
    api[method](path, async ({ query }) => answer(await requireStore(), parseQuery(schema, query)));
  };

  api.get("/overview", async ({ query }): Promise<Overview> => {
    const [asked, store] = [parseQuery(OVERVIEW, query), await link.current()];
    return { storePath: resolve(link.path), uploadBytes, data: store && readOverview(store, asked) };
  });
  api.get("/blocks", async ({ query }) => {
    const [{ search, limit }, store] = [parseQuery(BLOCKS, query), await link.current()];
    return store ? readBlocks(store, search, limit) : { blocks: [], count: 0 };
  });
  api.get("/incidents/export", async ({ query }, reply) => {
    const { format, ...search } = parseQuery(EXPORT, query);
    const lines = Readable.from(exportIncidents(await requireStore(), search, format));
    return reply.type(format === "eve" ? "application/x-ndjson" : "text/csv; charset=utf-8").send(lines);
  });
  api.get("/incident/packets", async ({ query }, reply) => {
    const pcap = readSample(await requireStore(), parseQuery(v.object({ id: shortText }), query).id);
    if (!pcap) throw new Refusal(404, "no packets of this incident are kept");
    return reply.type("application/vnd.tcpdump.pcap").send(pcap);
  });
  route("get", "/upstream", {}, (store) => ({ rules: listUpstream(store) }));
  route("post", "/upstream/withdraw", { subject: shortText }, (store, { subject }) =>
    withdrawUpstream(store, [subject]),
  );
  route("get", "/incidents", { ...SEARCH, limit }, readSearch);
  route("get", "/incident", { id: shortText }, (store, { id }) => readIncident(store, id));
  route("get", "/address", { address: shortText, limit }, (store, { address, limit }) =>
    readAddress(store, address, limit),
  );
  route("get", "/rules", {}, readRules);
  route("post", "/incident/mark", { id: shortText, mark: v.picklist([...MARKS, "none"]) }, (store, { id, mark }) =>
    changeMark(store, id, mark),
  );
  route("post", "/rules/add", { ...SCOPE, for: criterion, reason: criterion }, addIgnoreRule);
  route("post", "/rules/remove", { id: shortText }, (store, { id }) => removeIgnoreRules(store, [id])[0]);
  route("post", "/blocks/remove", { address: shortText }, (store, { address }) => removeBlock(store, address));
  route(
    "post",
    "/blocks/restore",
    { address: shortText, lifted: v.optional(whole(LAST_DATE)) },
    (store, { address, lifted }) => restoreBlock(store, address, lifted),
  );
}
