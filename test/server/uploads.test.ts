import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { detectIncidents } from "weir-ids";
import { Random } from "../../src/core/random.ts";
import { openPhishJudge } from "../../src/phish/index.ts";
import { TrafficHistogram } from "../../src/server/traffic-series.ts";
import { serve } from "../support/console.ts";
import { ROOT, scratchFolder } from "../support/weir.ts";

const scratch = scratchFolder();
const SAMPLE = join(ROOT, "samples/office.pcap.gz");
const packed = readFileSync(SAMPLE);
const capture = gunzipSync(packed);
const MIB = 2 ** 20;

// A blocking detector's own configuration, of which an upload may use only the allow list.
const settings = ["block = true", 'store = "kept/weir.db"', 'eve = "kept/eve.json"', 'allow = ["198.51.100.23"]'];
writeFileSync(scratch("weir.toml"), settings.join("\n"));
mkdirSync(scratch("kept"));
const server = await serve(["--config", scratch("weir.toml"), "--max-upload", "2"], { TMPDIR: scratch("kept") });

const upload = (body, headers) => server.post("/api/capture?name=my.pcap", body, headers);

/** The sample's header, and then its first packet over and over. */
function captureOf(bytes) {
  const record = capture.subarray(24, 40 + capture.readUInt32LE(32));
  return Buffer.concat([capture.subarray(0, 24), Buffer.alloc(bytes, record)]);
}

test("a capture gives the incidents of weir detect, gzipped or not, and leaves nothing behind", async () => {
  const { reports, counters } = await detectIncidents([SAMPLE]);
  const { json } = await upload(packed, { "content-type": "application/json" });
  expect(json.incidents.map(({ id }) => id)).toEqual(reports.map(({ incident }) => incident.id));
  expect(json.traffic.packetsPerSecond.reduce((sum, rate) => sum + rate)).toBe(counters.packets);
  const guessing = json.incidents.find(({ kind }) => kind === "FTP guessing");
  expect(guessing).toMatchObject({ enforced: false, sources: [{ outcome: "Not blocked: on the allow list" }] });
  expect((await upload(capture)).json).toEqual(json);
  expect(readdirSync(scratch("kept"))).toEqual([]);
});

test("a cut-off capture gives what it has, and says so", async () => {
  const { json } = await upload(packed.subarray(0, packed.length >> 1));
  expect(json.packets).toBeGreaterThan(1000);
  expect(json.notices.join()).toContain("my.pcap");
});

test("what is no capture is refused by name", async () => {
  for (const [body, fault] of [
    ["", /^my\.pcap is empty/],
    [Buffer.alloc(MIB, "PK\x03\x04"), /^my\.pcap .*zip archive/],
    [gzipSync(packed), /^my\.pcap .*gzipped twice/],
    [Buffer.concat([packed.subarray(0, 10), Buffer.alloc(99, 255)]), /^my\.pcap is cut off or damaged/],
  ]) {
    const { status, json } = await upload(body);
    expect([status, json.error]).toEqual([400, expect.stringMatching(fault)]);
  }
});

test("a file's name stays text in the answer, and reaches no header", async () => {
  const name = "a\r\nSet-Cookie: b=<c>\u202e";
  const { status, headers, json } = await server.post(`/api/capture?${new URLSearchParams({ name })}`, "no capture");
  expect([status, JSON.stringify(headers).match(/cookie/i)]).toEqual([400, null]);
  expect(headers).toMatchObject({
    "content-type": expect.stringContaining("json"),
    "x-content-type-options": "nosniff",
  });
  expect(json.error).toContain("a\\u{d}\\u{a}Set-Cookie: b=<c>\\u{202e}");
});

test("a capture is limited as declared, as sent and as unpacked", async () => {
  const declared = server.open("POST", "/api/capture", { "content-length": 2 * MIB + 1 });
  declared.sent.flushHeaders();
  expect((await declared.answer).json.error).toMatch(/^the capture is over 2 MiB/);
  const sent = await upload(captureOf(2 * MIB), { "transfer-encoding": "chunked" });
  expect([sent.status, sent.json.error]).toEqual([413, expect.stringMatching(/^my\.pcap is over 2 MiB/)]);
  const unpacked = await upload(gzipSync(captureOf(17 * MIB)));
  expect([unpacked.status, unpacked.json.error]).toEqual([413, expect.stringMatching(/unpacked, is over 16 MiB/)]);
});

test("an upload that hangs holds up no other request, and frees its place when it is dropped", async () => {
  const hanging = server.open("POST", "/api/capture");
  hanging.answer.catch(() => {});
  await new Promise((resolve) => hanging.sent.write(capture, resolve));
  expect((await server.get("/api/overview")).status).toBe(200);
  expect((await upload(packed)).status).toBe(429);
  hanging.sent.destroy();
  await vi.waitFor(async () => expect((await upload(packed)).status).toBe(200), { timeout: 20_000 });
});

test("traffic that is scattered over decades makes a short chart with the same total", () => {
  const histogram = new TrafficHistogram();
  const random = new Random(2);
  for (let n = 0; n < 5000; n++) histogram.add({ time: random.below(2 ** 30) * 1e6, packets: 1, bytes: 100 });
  const { from, to, stepSeconds, packetsPerSecond } = histogram.series();
  const secondsOf = (index) => Math.min(stepSeconds, (to - from) / 1000 - index * stepSeconds);
  expect(packetsPerSecond.length).toBeLessThan(363);
  expect(packetsPerSecond.reduce((sum, rate, index) => sum + rate * secondsOf(index), 0)).toBeCloseTo(5000, -1);
});

test("URLs get the verdicts of weir phish, however the lines end", async () => {
  const urls = ["https://en.wikipedia.org/wiki/Weir", "http://paypal.com.secure-login.example/signin", "no url"];
  const { json } = await server.post("/api/urls", `\ufeff# mine\r\n${urls[0]} \r\n\r\n${urls[1]}\r${urls[2]}`);
  const verdicts = (await openPhishJudge()).judge(urls);
  expect(json).toEqual([2, 4, 5].map((line, at) => ({ line, ...verdicts[at] })));
  expect((await server.post("/api/urls", "http://a.example/\u202egpj.exe")).json[0].url).toContain("\\u{202e}gpj");
});

test("no URLs, too many, or too much text is refused", async () => {
  expect((await server.post("/api/urls", " \n")).status).toBe(400);
  expect((await server.post("/api/urls", "a.example\n".repeat(10_001))).json.error).toMatch(/over 10,000 URLs/);
  const { sent, answer } = server.open("POST", "/api/urls", { "content-length": 4 * MIB + 1 });
  sent.flushHeaders();
  expect(await answer).toMatchObject({ status: 413, json: { error: "that is over 4 MiB of text" } });
});
