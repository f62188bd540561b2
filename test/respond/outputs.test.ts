import { once } from "node:events";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { ATTACK_KINDS } from "weir-ids";
import { toEveLine } from "../../src/respond/eve.ts";
import { Webhook } from "../../src/respond/notify/webhook.ts";
import { EveFile } from "../../src/respond/outputs/eve-file.ts";
import { serveMetrics } from "../../src/respond/outputs/metrics.ts";
import { jsonLines, scratchFolder } from "../support/weir.ts";
import { report } from "./support.ts";

const scratch = scratchFolder();

/** Answers with each status in turn, then not at all. */
async function receiver(statuses) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const [id] = JSON.parse(await text(request)).alert.metadata.incident_id;
    requests.push({ id, url: request.url, authorization: request.headers.authorization });
    if (statuses.length > 0) response.writeHead(statuses.shift(), { location: "/elsewhere" }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { requests, url: `http://user:secret@127.0.0.1:${server.address().port}/secret` };
}

async function post(url, ids, limits) {
  const notices = [];
  const webhook = new Webhook({ url }, { onNotice: (notice) => notices.push(notice) }, { firstRetryMs: 1, ...limits });
  for (const id of ids) webhook.write(report({ id }));
  await webhook.close();
  return { ...webhook.counters, notices };
}

test("the webhook retries in order, within its bound, and keeps its secret out of notices", async () => {
  const { url, requests } = await receiver([503, 429, 200, 500, 500, 500, 404, 302, 204]);
  const result = await post(url, [..."abcde"], { attempts: 3 });
  expect(requests.map(({ id }) => id).join("")).toBe("aaabbbcde");
  expect(requests.at(-1)).toMatchObject({ url: "/secret", authorization: `Basic ${btoa("user:secret")}` });
  expect(result).toMatchObject({ webhookDeliveries: 2, webhookLosses: 3 });
  expect(result.notices[0]).toContain("status 503");
  expect(result.notices.join()).not.toContain("secret");
});

test("a webhook that never answers costs counted records, and is given up on", async () => {
  const { url } = await receiver([]);
  const result = await post(url, [..."abcdef"], { queue: 2, requestMs: 20, closeMs: 300, firstRetryMs: 60_000 });
  expect(result).toMatchObject({ webhookDeliveries: 0, webhookLosses: 6 });
  expect(result.notices[0]).toContain("no answer in time");
});

test("the EVE file is appended to and follows a rotation", () => {
  const path = scratch("eve.json");
  writeFileSync(path, '{"event_type":"flow"}');
  const eve = new EveFile(path);
  eve.write(report());
  renameSync(path, `${path}.1`);
  eve.reopen();
  eve.write(report());
  eve.close();
  expect([`${path}.1`, path].map((file) => jsonLines(readFileSync(file, "utf8")).length)).toEqual([2, 1]);
});

test("a model's text in an EVE line stays on that line and cannot drive a terminal", () => {
  const kind = "a\n\x9b2J\u202e";
  const line = toEveLine(report({ kind }));
  expect([JSON.parse(line).alert.metadata.kind, /[^ -~]/.test(line)]).toEqual([[kind], false]);
});

test("metrics are served on loopback, and a port that is taken is explained", async () => {
  const notices = [];
  const read = () => ({ kernelDrops: 7, backlogSeconds: 0.5, incidents: 1 });
  const metrics = await serveMetrics("0", read, { onNotice: (notice) => notices.push(notice) });
  onTestFinished(metrics.close);
  metrics.write(report({ kind: 'odd "class"\n' }));
  for (let n = 0; n < 1000; n++) metrics.write(report({ kind: `class ${n}` }));
  const [url, port] = /http:\/\/127\.0\.0\.1:(\d+)\/metrics/.exec(notices[0]);
  const body = await (await fetch(url)).text();
  expect(body).toContain("# TYPE weir_kernel_drops_total counter\nweir_kernel_drops_total 7\n");
  expect(body).toContain("# TYPE weir_backlog_seconds gauge\nweir_backlog_seconds 0.5\n");
  expect(body).toContain('weir_incidents_total{kind="odd \\"class\\"\\n"} 1');
  expect(body.match(/^weir_incidents_total/gm)).toHaveLength(201);
  expect(body).toContain(`weir_incidents_total{kind="other"} ${801 + ATTACK_KINDS.length}`);
  await expect(serveMetrics(port, read)).rejects.toThrow(/cannot serve metrics .* in use/);
});
