import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterEach, expect, test, vi } from "vitest";
import { toEveRecord } from "weir-ids";
import { IncidentTable } from "../../src/cli/views/incidents.ts";
import { Webhook } from "../../src/respond/notify/webhook.ts";
import { responders } from "./responder.ts";
import { source } from "./support.ts";

const setUp = responders();
afterEach(() => vi.useRealTimers());

const GUESSING = { kind: "password-guessing", service: "ssh", targetPort: 22 };
const addressOf = (n) => `10.0.${n >> 8}.${n & 255}`;
const guesser = (n) =>
  source(addressOf(n), { lastSeen: Date.now() * 1000, [n % 5 === 4 ? "doubt" : "grounds"]: `${n} failed logins` });

/** 250 sources at once, then one every two minutes, then 300 more as it closes. */
async function publicServer(onReport = () => {}) {
  const { respond, reports } = await setUp();
  const sources = [];
  const grow = async (state, count) => {
    const told = reports.length;
    for (let left = count; left > 0; left--) sources.push(guesser(sources.length));
    await respond({ ...GUESSING, state, sources: [...sources, source("10.9.9.9", { takesPart: false })] });
    reports.slice(told).forEach(onReport);
    vi.advanceTimersByTime(120_000);
  };
  await grow("open", 250);
  for (let update = 0; update < 50; update++) await grow("update", 1);
  await grow("closed", 300);
  return { reports, sources };
}

const named = (records, key) => new Set(records.flatMap(({ alert }) => alert.metadata[key] ?? []));
const addressesIn = (sources) => new Set(sources.map(({ address }) => address));

test("the stream names every source that takes part, with its outcome, in records of bounded size", async () => {
  const { reports, sources } = await publicServer();
  const records = reports.map(toEveRecord);
  const blocked = sources.filter(({ grounds }) => grounds);
  expect(named(records, "sources")).toEqual(addressesIn(sources));
  expect(named(records, "block")).toEqual(addressesIn(blocked));
  expect(named(records, "grounds")).toEqual(new Set(blocked.map(({ address, grounds }) => `${address}: ${grounds}`)));
  const spared = named(records, "spared");
  expect(sources.filter(({ address, doubt }) => doubt && !spared.has(`${address}: ${doubt}`))).toEqual([]);
  expect(new Set(records.map(({ src_ip }) => src_ip))).toEqual(new Set([addressOf(0)]));
  const lengths = records.flatMap(({ alert }) => Object.values(alert.metadata).map(({ length }) => length));
  expect(Math.max(...lengths)).toBe(100);
  expect(reports.map(({ incident }) => incident.state)).toEqual(["open", ...Array(55).fill("update"), "closed"]);
  expect(reports[30].incident.sources).toHaveLength(21);
  expect(reports.at(-1).blockCount).toBe(blocked.length);
});

test("a webhook that is behind drops no update that names a new source", async () => {
  const { reports, sources } = await publicServer();
  const records = [];
  const server = createServer(async (request, response) => {
    records.push(JSON.parse(await text(request)));
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const webhook = new Webhook(
    { url: `http://127.0.0.1:${server.address().port}` },
    {},
    { requestMs: 60_000, closeMs: 60_000 },
  );
  for (const report of reports) webhook.write(report);
  await webhook.close();
  server.close();
  expect(named(records, "sources")).toEqual(addressesIn(sources));
});

test("the terminal shows a crowd's start and end, one line for each later block, and a count for a burst", async () => {
  const printed = [];
  const table = new IncidentTable((lines) => printed.push(lines), 120);
  await publicServer((report) => table.add(report, true));
  const shown = printed.join("\n");
  expect(shown.match(/(?<=Status +)\S.*/g)).toEqual(["started", "ended"]);
  expect(shown).toMatch(/ Blocked 110 more: SSH guessing\n/);
  expect(shown).toMatch(
    / Blocked 10.0.1.0 from TCP port 22 at 192.0.2.10, for 10 min: SSH guessing, 256 failed logins\n/,
  );
  expect(shown).toMatch(/Blocked .* and 474 more/);
  expect(shown.split("\n").length).toBeLessThan(200);
});
