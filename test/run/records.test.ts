import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { appendFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { detectIncidents, readRecords, saveModel, trainModel } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { collectExports } from "../../src/input/live/collector.ts";
import { openFollowedLogs } from "../../src/input/live/follow.ts";
import { RecordOutlet } from "../../src/input/records/record-outlet.ts";
import { exported, oneWay, uint } from "../support/records.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const followLog = async (path, outlet, options) => (await openFollowedLogs([path], outlet, options))[0].follow();
const VICTIM = "192.0.2.10";
const WAIT = { timeout: 20_000, interval: 50 };
const connLog = (records) => ZEEK_HEADER + records.map(zeekLine).join("");
const scan = traffic(textbook["port-scan"](), VICTIM);
const scanLog = write("scan.log", connLog(exported(scan, "zeek")));
const scanExports = write("exports", datagramCapture(netflowDatagrams(exported(scan, "one-way"), 9)));

function write(name, content) {
  writeFileSync(scratch(name), content);
  return scratch(name);
}

async function kindsIn(paths, settings) {
  const { reports } = await detectIncidents(paths, settings);
  return reports.map(({ incident }) => incident.kind);
}

/** Starts the command, and collects what it prints until the test ends. */
function start(args) {
  const child = spawn(process.execPath, [WEIR, ...args]);
  const run = { child, stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (text) => Object.assign(run, { [name]: run[name] + text }));
  onTestFinished(() => child.kill("SIGKILL"));
  return run;
}

const KINDS = ["syn-flood", "udp-flood", "reflection", "port-scan", "host-sweep", "password-guessing", "slow-http"];
test.each(KINDS)("a textbook %s is found in NetFlow and in a Zeek log, and blocks nobody", async (kind) => {
  const packets = traffic(textbook[kind](), VICTIM, { seconds: 30, budget: 8000 });
  const netflow = write("netflow", datagramCapture(netflowDatagrams(exported(packets, "one-way"), 5)));
  for (const path of [netflow, write("zeek", connLog(exported(packets, "zeek")))]) {
    const { reports } = await detectIncidents([path]);
    expect(reports).toMatchObject([{ incident: { kind }, block: [] }]);
  }
});

test("a flood is found in one packet of a thousand, at its true rate", async () => {
  const records = exported(traffic(textbook["syn-flood"](), VICTIM, { seconds: 3 }), "one-way");
  const path = write("sampled", datagramCapture(netflowDatagrams(records, 5)));
  const { reports } = await detectIncidents([path], { sampling: "1:1000" });
  expect(reports).toMatchObject([{ incident: { kind: "syn-flood", packets: 1000 * records.length } }]);
});

test("--block-unproven names the source that flow records cannot prove", async () => {
  const { reports } = await detectIncidents([scanLog], { blockUnproven: true });
  expect(reports[0].block).toEqual([reports[0].incident.sources[0].address]);
});

test("a gzipped pipe gives the incidents of its file", () => {
  const piped = weir(["detect", "-", "--json"], { input: gzipSync(connLog(exported(scan, "zeek"))) });
  expect(piped.stderr).toMatch(/^1 incident in [\d,]+ flow records/);
  expect(piped.stdout).toBe(weir(["detect", scanLog, "--json"]).stdout);
});

test("a capture is read as exports only if it holds nothing else, or on request", async () => {
  expect(await kindsIn([scanExports])).toEqual(["port-scan"]);
  expect(await kindsIn([scanExports], { readAs: "packets" })).toEqual([]);
  const packets = writeCapture(scratch("scan.pcap"), scan);
  expect(await kindsIn([packets], { readAs: "exports" })).toEqual([]);
  await expect(kindsIn([packets, scanLog])).rejects.toThrow(/holds packets and .* flow records; read them in two runs/);
});

test("Zeek's other logs are passed over in a folder, and refused by name", async () => {
  mkdirSync(scratch("zeek-logs"));
  const dns = write("zeek-logs/dns.log", "#fields\tts\tid.orig_h\tquery\n1\t192.0.2.1\texample.com\n");
  write("zeek-logs/conn.log.gz", gzipSync(connLog(exported(scan, "zeek"))));
  const notices = [];
  const summary = await readRecords([scratch("zeek-logs")], () => {}, { onNotice: (text) => notices.push(text) });
  expect([summary.formats, notices]).toEqual([["Zeek"], [expect.stringContaining("dns.log")]]);
  await expect(kindsIn([dns])).rejects.toThrow(/dns.log is not a capture or a log/);
});

test("flow rows have what the source has, and the rest is missing", () => {
  const [client, server] = ["192.0.2.1 40000", "192.0.2.2 80"];
  const both = [
    oneWay(server, client, 1.01, { end: 3, packets: 4, flags: 27 }),
    oneWay(client, server, 1, { flags: 27 }),
  ];
  const path = write("pair", datagramCapture(netflowDatagrams(both, 5)));
  const rows = jsonLines(weir(["flows", path, "--json", "--sampling", "10"]).stdout);
  expect(rows).toHaveLength(1);
  const known = Object.entries(rows[0]).filter(([, value]) => typeof value === "number");
  expect(Object.fromEntries(known)).toEqual({
    ...{ "Src Port": 40000, "Dst Port": 80, Protocol: 6, "Flow Duration": 2e6, "Total Connection Flow Time": 2e6 },
    ...{ "Total Fwd Packet": 10, "Total Bwd packets": 40, "Fwd IP Bytes": 600, "Bwd IP Bytes": 2400 },
    ...{ "Flow Packets/s": 25, "Fwd Packets/s": 5, "Bwd Packets/s": 20, "Down/Up Ratio": 4 },
    ...{ "Flow IAT Mean": expect.closeTo(2e6 / 49, 0), "ICMP Code": -1, "ICMP Type": -1 },
  });
  expect(weir(["flows", path, "--profile", "cic-v4"])).toMatchObject({ status: 2, stdout: "" });
});

test("a flow model runs on records that have its columns, and is refused by name otherwise", async () => {
  const modelOf = async (name) => {
    const values = Float32Array.from({ length: 40 }, (_, row) => (row % 2) * 500);
    const label = { type: "text", name: "label", codes: Int32Array.from(values, Boolean), levels: ["probe", "BENIGN"] };
    const table = { source: "test", rows: 40, columns: [{ type: "number", name, values }, label] };
    await saveModel(await trainModel(table, { learner: "forest", profile: "weir", keep: [name] }), scratch("model"));
    return { model: scratch("model") };
  };
  const payload = await modelOf("Total Length of Bwd Packet");
  expect(await kindsIn([scanLog], payload)).toEqual(["probe"]);
  await expect(kindsIn([scanExports], payload)).rejects.toThrow(
    /NetFlow v9 records cannot supply.*Total Length of Bwd/,
  );
  await expect(kindsIn([scanLog], await modelOf("Fwd IAT Max"))).rejects.toThrow(
    /Zeek records cannot supply.*Fwd IAT Max/,
  );
});

test("calibrating on a flow log quietens what it holds", async () => {
  expect(weir(["calibrate", scanLog, "-o", scratch("site.weir")]).stdout).toMatch(/port-scan/);
  expect(await kindsIn([scanLog], { model: scratch("site.weir") })).toEqual([]);
});

test("a followed log gives each line once, through half-written lines, renaming and truncation", async () => {
  const line = (port) => zeekLine(oneWay(`192.0.2.1 ${port}`, "192.0.2.2 80", 1));
  const [path, ports, stop] = [write("conn.log", ""), [], new AbortController()];
  const outlet = new RecordOutlet(({ sourcePort }) => ports.push(sourcePort));
  const following = followLog(path, outlet, { signal: stop.signal });
  const seen = (count) => vi.waitFor(() => expect(ports).toHaveLength(count), WAIT);
  appendFileSync(path, ZEEK_HEADER + line(1) + line(2).slice(0, 30));
  await seen(1);
  appendFileSync(path, line(2).slice(30));
  renameSync(path, `${path}.1`);
  appendFileSync(`${path}.1`, line(3));
  writeFileSync(path, ZEEK_HEADER + line(4));
  await seen(4);
  writeFileSync(path, ZEEK_HEADER + line(5) + line(6));
  await seen(6);
  stop.abort();
  await following;
  expect([ports, outlet.counts.malformedRecords]).toEqual([[1, 2, 3, 4, 5, 6], 0]);
});

test.each([
  ["lines that cannot be read", `${ZEEK_HEADER}1\t2\n`, /1 line could not be read.*only counted/],
  ["an EVE file without flows", '{"event_type":"dns","proto":"UDP"}\n'.repeat(1000), /needs the flow event type/],
  ["a syslog without logins", "Jan  3 10:00:01 mx exim[3]: start\n".repeat(1000), /no login in .*troubled.log/],
  ["another kind of log", `#fields\tts\tquery\n${"1\tx\n".repeat(1000)}`, /not a capture or a log/],
])("following tells of %s once, without waiting for the end", async (_, text, expected) => {
  const [path, notices, stop] = [write("troubled.log", text), [], new AbortController()];
  const outlet = new RecordOutlet(() => {}, undefined, ["flows", "login"]);
  const following = followLog(path, outlet, { signal: stop.signal, onNotice: (notice) => notices.push(notice) });
  await vi.waitFor(() => expect(notices).toHaveLength(2), WAIT);
  appendFileSync(path, text + ZEEK_HEADER + zeekLine(oneWay("192.0.2.1 1", "192.0.2.2 80", 1)));
  await vi.waitFor(() => expect(outlet.counts.records).toBe(1), WAIT);
  stop.abort();
  await following;
  expect(notices).toEqual([`Following ${path}.`, expect.stringMatching(expected)]);
});

test("a collector tells once of each kind of datagram that it cannot use", async () => {
  const [notices, stop, outlet] = [[], new AbortController(), new RecordOutlet(() => {})];
  const options = { signal: stop.signal, onNotice: (notice) => notices.push(notice) };
  const collecting = collectExports({ host: "127.0.0.1", port: 0 }, outlet, options);
  const port = await vi.waitFor(() => Number(/:(\d+)\.$/.exec(notices[0])[1]), WAIT);
  const [version7, untemplated] = [uint(2, 7, 0), uint(2, 10, 24, 0, 0, 0, 0, 0, 0, 300, 8, 0, 0)];
  const socket = createSocket("udp4");
  for (const datagram of [version7, version7, untemplated, untemplated]) socket.send(datagram, port, "127.0.0.1");
  await vi.waitFor(() => expect(outlet.counts.setsWithoutTemplate).toBe(2), WAIT);
  socket.close();
  stop.abort();
  await collecting;
  expect(notices.slice(1)).toEqual([expect.stringContaining("is not sound"), expect.stringContaining("template")]);
});

test("flow data in a form that is not read is named, with the way to convert it", async () => {
  const forms = [
    [uint(4, 0x83100020, 0, 0xe5712dcb, 0), /Argus's binary format; write it with ra -n/],
    ["    StartTime  Flgs  Proto    SrcAddr  Sport\n", /without a separator; write it with ra -n/],
    [uint(4, 0x0ca50200, 0x00010701, 0, 0), /nfdump's binary format.*nfreplay/],
    ["1767225600.000000\tCab12\t192.0.2.1\t1\n", /keep the #fields line/],
    ['[\n  {\n    "conn_state": "S0"\n  }\n]\n', /one JSON array.*jq -c/],
  ];
  mkdirSync(scratch("unread"));
  for (const [content, advice] of forms) {
    await expect(kindsIn([write("unread/flows", content)])).rejects.toThrow(advice);
    await expect(kindsIn([scratch("unread")])).rejects.toThrow(advice);
  }
  write("unread/conn.log", connLog(exported(scan, "zeek")));
  expect(await kindsIn([scratch("unread")])).toEqual(["port-scan"]);
});

test("--follow reports an attack while the log is still open", async () => {
  const path = write("live.log", ZEEK_HEADER);
  const run = start(["detect", path, "--follow", "--delay", "1s", "--json"]);
  appendFileSync(path, connLog(exported(scan, "zeek", Date.now() / 1000 - 15)));
  await vi.waitFor(() => expect(run.stdout).toContain('"port-scan"'), WAIT);
  run.child.kill("SIGTERM");
  expect(await once(run.child, "close")).toEqual([0, null]);
});

test("--follow shows the finished attacks of a log's earlier lines without being stopped", async () => {
  const later = zeekLine(oneWay("192.0.2.1 1", "192.0.2.2 80", 7200));
  const run = start(["detect", write("old.log", connLog(exported(scan, "zeek")) + later), "--follow", "--delay", "1s"]);
  await vi.waitFor(() => expect(run.stdout).toContain("Port scan"), WAIT);
});

test("--listen, from a configuration file, collects on loopback from the permitted exporters alone", async () => {
  const config = write("weir.toml", 'listen = 0\nexporters = ["127.0.0.1"]\ndelay = "1s"\n');
  const run = start(["detect", "--config", config, "--json"]);
  const port = await vi.waitFor(() => Number(/ on 127\.0\.0\.1:(\d+)/.exec(run.stderr)[1]), WAIT);
  const datagrams = netflowDatagrams(exported(scan, "one-way", Date.now() / 1000 - 15), 9);
  for (const from of ["127.0.0.2", "127.0.0.1"]) {
    const socket = createSocket("udp4").bind(0, from);
    for (const datagram of datagrams) await new Promise((sent) => socket.send(datagram, port, "127.0.0.1", sent));
    socket.close();
  }
  await vi.waitFor(() => expect(run.stdout).toContain('"port-scan"'), WAIT);
  run.child.kill("SIGINT");
  expect(await once(run.child, "close")).toEqual([0, null]);
  expect(run.stderr).toContain(`${datagrams.length} datagrams refused`);
});

test.runIf(process.platform === "linux")("exports that the kernel drops are counted", async () => {
  const run = start(["detect", "--listen", "0"]);
  const port = await vi.waitFor(() => Number(/ on 127\.0\.0\.1:(\d+)/.exec(run.stderr)[1]), WAIT);
  run.child.kill("SIGSTOP");
  const [socket, datagram, count] = [createSocket("udp4"), Buffer.alloc(60_000, 1), 1500];
  for (let sent = 0; sent < count; sent++) await new Promise((done) => socket.send(datagram, port, "127.0.0.1", done));
  socket.close();
  run.child.kill("SIGCONT");
  await vi.waitFor(() => expect(run.stderr).toContain("faster than they were read"), WAIT);
  run.child.kill("SIGINT");
  await once(run.child, "close");
  const counted = (words) => Number(new RegExp(`([\\d,]+) ${words}`).exec(run.stderr)[1].replace(",", ""));
  expect(counted("packets dropped") + counted("records, lines or datagrams")).toBe(count);
});

test("listening beyond loopback needs a list of exporters, and only a plain log can be followed", async () => {
  await expect(kindsIn([], { listen: ["192.0.2.1:2055"] })).rejects.toThrow(/name the exporters with --exporters/);
  await expect(kindsIn([], { follow: [scanExports] })).rejects.toThrow(/cannot be followed/);
});
