import { expect, test } from "vitest";
import { Conversations, HostWindows, hostWindowRows, Network, TcpFlag, WindowSummary } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { webServer } from "../../generator/ordinary/web.ts";
import { hostOf } from "../../generator/scenario.ts";
import { forEachPacket } from "../../recipes/detector/incidents.ts";
import { Count } from "../../src/traffic/windows/activity.ts";
import { windowFeatures } from "../../src/traffic/windows/window-features.ts";
import { textbook, traffic } from "../support/traffic.ts";

const SERVER = "192.0.2.10";
const web = traffic((scene, host) => webServer(scene, host, 20), SERVER);

function feed(windows, ...captures) {
  const conversations = new Conversations(windows);
  for (const capture of captures) forEachPacket(capture, (packet) => conversations.addPacket(packet));
  windows.finish();
  return conversations;
}

function rowsOf(captures, home) {
  const rows = [];
  feed(
    hostWindowRows((row) => rows.push(row), home),
    ...[captures].flat(),
  );
  return rows;
}

const minutes = (rows, view) => rows.filter((row) => row.view === view && row.features.window_seconds === 60);

/** Merges the target's one-minute summaries from any number of sensors. */
function mergedMinute(parts) {
  const merged = new WindowSummary();
  const onWindows = (closed) => {
    for (const window of closed.filter(({ view, seconds }) => view === 0 && seconds === 60)) {
      if (Number.isNaN(merged.start)) merged.reset(window.view, window.length, window.start, window.key);
      merged.merge(window);
    }
  };
  for (const part of parts) feed(new HostWindows({ onWindows }), toCapture(part));
  return merged;
}

test("windows start on multiples of their length, wherever the capture starts", () => {
  const rows = rowsOf(toCapture(web, { start: 1_700_000_037.3 }));
  expect(new Set(rows.map((row) => row.features.window_seconds))).toEqual(new Set([0.5, 5, 60]));
  for (const { start, features } of rows) expect(start % (features.window_seconds * 1e6)).toBe(0);
});

test("a minute's window holds every packet sent to the host, once", () => {
  const early = web.filter(({ time }) => time < 59);
  const sent = early.filter(({ to }) => to.host.join(".") === SERVER);
  const { totals, conversations } = mergedMinute([early]);
  expect(totals[Count.packets]).toBe(sent.length);
  expect(totals[Count.replyPackets]).toBe(early.length - sent.length);
  expect(conversations).toBe(new Set(sent.map(({ from }) => from)).size);
});

test("summaries of traffic dealt across sensors merge into the summary of the whole", () => {
  const early = web.filter(({ time }) => time < 59);
  const dealt = [0, 1, 2].map((sensor) => early.filter(({ from, to }) => (from.port + to.port) % 3 === sensor));
  const [whole, merged] = [[early], dealt].map((parts) => windowFeatures(mergedMinute(parts)));
  // Only the shares of the top keys are estimates that depend on the order of arrival.
  const { top_peer_share, top_source_port_share, ...exact } = whole;
  for (const [name, value] of Object.entries(exact)) {
    if (Number.isNaN(value)) expect(merged[name], name).toBeNaN();
    else expect(merged[name], name).toBeCloseTo(value, 6);
  }
});

test("what a short snap length hides is missing, not zero", () => {
  const flood = traffic(textbook["http-flood"](), SERVER, { seconds: 2 });
  const [full, cut] = [false, true].map((headersOnly) => minutes(rowsOf(toCapture(flood, { headersOnly })), "pair")[0]);
  expect(full.features.http_request_share).toBe(1);
  expect(cut.features.http_request_share).toBeNaN();
  expect(cut.features.mean_payload_bytes).toBe(78);
});

test("time may jump ahead by years and step back, and each stretch keeps its own windows", () => {
  const scan = traffic(textbook["port-scan"](), SERVER, { seconds: 2 });
  const starts = [1_500_000_000, 1_800_000_000, 1_200_000_000];
  const rows = minutes(rowsOf(starts.map((start) => toCapture(scan, { start }))), "pair");
  expect(rows.map(({ start }) => start / 1e6)).toEqual(starts);
  expect(rows.map(({ features }) => features.conversations)).toEqual(starts.map(() => scan.length / 2));
});

test("home networks limit the targets", () => {
  const scans = toCapture(
    [SERVER, "198.51.100.1"].flatMap((address) => traffic(textbook["port-scan"](), address, { seconds: 1 })),
  );
  const targets = (home) => minutes(rowsOf(scans, home), "pair").map(({ target }) => target);
  expect(targets().sort()).toEqual([SERVER, "198.51.100.1"]);
  expect(targets([Network.parse("192.0.2.0/24")])).toEqual([SERVER]);
});

test("IPv6 sources are grouped by /64, except on the target's own link", () => {
  const rotating = (prefix) => (scene, host) => {
    for (let attempt = 1; attempt <= 40; attempt++) {
      scene.tcp(attempt, scene.client(hostOf(`${prefix}::${attempt}:1`)), { host, port: 22 }, TcpFlag.syn);
    }
  };
  const pairs = (prefix) => minutes(rowsOf(toCapture(traffic(rotating(prefix), "2001:db8:1:1::5"))), "pair");
  expect(pairs("2001:db8:9:9").map(({ source }) => source)).toEqual(["2001:db8:9:9::/64"]);
  expect(pairs("2001:db8:1:1")).toEqual([]);
});

test("an ICMP error about a probe is the probe's refusal, not traffic towards the prober", () => {
  const udpScan = (scene, host) => {
    const from = scene.client(scene.host());
    for (let port = 1; port <= 900; port++) scene.refuse(scene.udp(port / 2000, from, { host, port }, 0), 0.001);
  };
  for (const address of [SERVER, "2001:db8:1:1::5"]) {
    const rows = rowsOf(toCapture(traffic(udpScan, address)));
    expect(new Set(rows.map(({ target }) => target))).toEqual(new Set([address]));
    expect(minutes(rows, "pair")[0].features.refused_share).toBe(1);
  }
});

test("more forged sources than the tables hold lose no packet of the flood, nor a scan beneath it", () => {
  const flood = traffic(textbook["syn-flood"](100_000), SERVER, { budget: 300_000 });
  const scan = traffic(textbook["port-scan"]("203.0.113.9"), "192.0.2.11", { seconds: 3 });
  const rows = [];
  const windows = hostWindowRows((row) => rows.push(row));
  feed(windows, toCapture(flood.concat(scan)));
  expect([windows.overflows, windows.dropped]).toEqual([1, 0]);
  const [{ features }] = minutes(rows, "target");
  expect(features.conversations).toBe(flood.length);
  expect(features.peers / flood.length).toBeGreaterThan(0.8);
  expect(minutes(rows, "pair").map(({ source }) => source)).toEqual(["203.0.113.9"]);
});
