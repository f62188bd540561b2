import { spawn } from "node:child_process";
import { createReadStream, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { detectIncidents, openStore } from "weir-ids";
import { benchmarkCapture, ROOT } from "./support/inputs.ts";
import { Program, peakMegabytes, until } from "./support/lab.ts";
import { measure, weirCommand } from "./support/measure.ts";

const WEEK_SECONDS = 604_800;
const SAMPLE = join(ROOT, "samples/office.pcap.gz");

const ROUTES = [
  "overview?span=900",
  "overview?span=86400",
  "overview",
  "overview?limit=1000",
  "blocks",
  "blocks?search=10.0.0.",
];

const folder = mkdtempSync(join(tmpdir(), "weir-console-"));

/** With `share` 1, every table is at its limit, and there are 1,000 sensors. */
async function fillStore(share: number): Promise<string> {
  const path = join(folder, `${share}.db`);
  const store = await openStore(path, { create: true });
  const [report] = (await detectIncidents([SAMPLE])).reports;
  const timeOf = (age: number): number => (Math.floor(Date.now() / 1000) - age) * 1e6;
  const many = <Item>(most: number, make: (n: number) => Item): Item[] =>
    Array.from({ length: most * share }, (_, n) => make(n));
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
  for (let n = 0; n < 1000 * share; n++) store.saveStatus({ ...status, machine: `edge-${n}`, role: "sensor" });
  store.close();
  return path;
}

type Ask = (route: string, body?: Readable) => Promise<number>;

/** Runs `weir serve` for as long as `work` takes. `ask` gives the milliseconds to a whole answer. */
async function withConsole<Result>(store: string, work: (ask: Ask, pid?: number) => Promise<Result>): Promise<Result> {
  const [node, ...args] = weirCommand("serve", "--port", "0", "--json", "--store", store);
  const server = new Program(spawn(node, args));
  const { address, token } = JSON.parse((await until("the console", () => server.lines[0])).text);
  const ask: Ask = async (route, body) => {
    const start = performance.now();
    const options = { method: body ? "POST" : "GET", headers: { authorization: `Bearer ${token}` } };
    const answer = await new Promise((resolve) =>
      (body ?? Readable.from([])).pipe(request(`${address}/api/${route}`, options, (got) => resolve(json(got)))),
    );
    if (Object.hasOwn(answer as object, "error")) throw new Error(JSON.stringify(answer));
    return Math.round(performance.now() - start);
  };
  return work(ask, server.child.pid).finally(() => server.stop());
}

async function timePages(ask: Ask, pid?: number): Promise<Record<string, string>> {
  const column: Record<string, string> = {};
  for (const route of ROUTES) column[route] = `${await ask(route)} ms, then ${await ask(route)}`;
  return { ...column, memory: `${peakMegabytes(pid)} MB` };
}

/** The largest that any child of `pid` grows while `work` runs. */
async function withChildPeak(pid: number | undefined, work: Promise<number>): Promise<[number, number]> {
  let peak = 0;
  const timer = setInterval(() => {
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    try {
      peak = Math.max(peak, ...children.map(peakMegabytes));
    } catch {
      // It has just ended.
    }
  }, 20);
  return [await work.finally(() => clearInterval(timer)), peak];
}

async function timeUpload(capture: string, path: string) {
  const peer = Math.round(1000 * measure(weirCommand("detect", path)).seconds);
  return withConsole(join(folder, "none.db"), async (ask, pid) => {
    const [ours, judge] = await withChildPeak(pid, ask("capture", createReadStream(path, { highWaterMark: 1 << 20 })));
    const memory = { "server MB": peakMegabytes(pid), "judging MB": judge };
    return { capture, "upload ms": ours, ...memory, "weir detect ms": peer, ratio: Number((ours / peer).toFixed(2)) };
  });
}

async function timeUrls(ask: Ask, pid?: number) {
  const rows = [];
  for (const urls of [1, 1, 1000, 10_000]) {
    const text = Array.from({ length: urls }, (_, n) => `https://shop${n}.example.com/account/${n}?page=2\n`).join("");
    rows.push({ urls, ms: await ask("urls", Readable.from([text])), "server MB": peakMegabytes(pid) });
  }
  return rows;
}

try {
  const stores = [];
  for (const share of [0.001, 0.1, 1]) stores.push(await withConsole(await fillStore(share), timePages));
  const [small, tenth, full] = stores;
  console.table(
    Object.keys(full).map((page) => ({
      page,
      "a thousandth": small[page],
      "a tenth": tenth[page],
      "a full store": full[page],
    })),
  );
  console.table([
    await timeUpload("sample", SAMPLE),
    await timeUpload("mixed, 200,000", await benchmarkCapture("mixed", 200_000, 3)),
    await timeUpload("mixed, 2 million", await benchmarkCapture("mixed", 2_000_000, 2)),
  ]);
  console.table(await withConsole(join(folder, "none.db"), timeUrls));
} finally {
  rmSync(folder, { recursive: true });
}
