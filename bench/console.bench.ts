import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { detectIncidents, openStore, serveConsole } from "weir-ids";
import { benchmarkCapture, ROOT } from "./support/inputs.ts";
import { measure, weirCommand } from "./support/measure.ts";

const WEEK_SECONDS = 604_800;
const SAMPLE = join(ROOT, "samples/office.pcap.gz");

/** Every table at its limit, and 1,000 sensors. */
async function fillStore(path: string): Promise<void> {
  const store = await openStore(path, { create: true });
  const [report] = (await detectIncidents([SAMPLE])).reports;
  const timeOf = (age: number): number => (Math.floor(Date.now() / 1000) - age) * 1e6;
  const many = <Item>(length: number, make: (n: number) => Item): Item[] => Array.from({ length }, (_, n) => make(n));
  store.saveTraffic(
    "eth0",
    many(WEEK_SECONDS, (age) => ({ time: timeOf(age), packets: 1000, bytes: 500_000 })),
  );
  store.saveIncidents(
    many(100_000, (n) => ({
      ...report,
      incident: { ...report.incident, id: `${n}`, start: timeOf(6 * n + 9), end: timeOf(6 * n) },
    })),
  );
  const block = { origin: "detector", reason: "HTTP flood", created: Date.now(), expires: Date.now() + 600_000 };
  store.saveBlocks(many(50_000, (n) => ({ address: `10.0.${n >> 8}.${n & 255}`, ...block })));
  const status = { input: "eth0", pid: 1, updated: Date.now(), stopped: false, counters: { packets: 1 } };
  for (let n = 0; n < 1000; n++) store.saveStatus({ ...status, machine: `edge-${n}`, role: "sensor" });
  store.close();
}

const folder = mkdtempSync(join(tmpdir(), "weir-console-"));
await fillStore(join(folder, "weir.db"));
const running = await serveConsole({ store: join(folder, "weir.db"), port: 0 });

async function milliseconds(route: string, body?: Readable): Promise<number> {
  const start = performance.now();
  const options = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${running.token}` } };
  const answer = await new Promise((resolve) =>
    (body ?? Readable.from([])).pipe(request(`${running.address}/api/${route}`, options, (got) => resolve(json(got)))),
  );
  if (Object.hasOwn(answer as object, "error")) throw new Error(JSON.stringify(answer));
  return Math.round(performance.now() - start);
}

const queries = [];
for (const route of ["overview?span=900", "overview?span=86400", "overview", "blocks", "blocks?search=10.0.7."]) {
  queries.push({
    "on a full store": route,
    "first ms": await milliseconds(route),
    "next ms": await milliseconds(route),
  });
}
console.table(queries);

const uploads = [];
for (const [capture, path] of Object.entries({ sample: SAMPLE, mixed: await benchmarkCapture("mixed", 2_000_000) })) {
  const peer = Math.round(1000 * measure(weirCommand("detect", path), 1).seconds);
  const ours = await milliseconds("capture", createReadStream(path, { highWaterMark: 1 << 20 }));
  uploads.push({ capture, "upload ms": ours, "weir detect ms": peer, ratio: Number((ours / peer).toFixed(2)) });
}
console.table(uploads);

await running.close();
rmSync(folder, { recursive: true });
