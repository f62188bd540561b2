import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { detectIncidents, formatAddress, readPackets, readRecords } from "weir-ids";
import { runSoftflowd, writeArgusLog, writeSoftflowdExports } from "../../generator/real-exporters.ts";
import { compareSources, exportPublicCaptures } from "../../recipes/detector/real-exporters.ts";
import { jsonLines, ROOT, scratchFolder, shared, WEIR } from "../support/weir.ts";

const scratch = scratchFolder();
const log = (name) => shared("data/captures/logs", name);
const guessing = scratch("guessing.pcap");
copyFileSync(shared("data/captures/attack/zeek_sshguess.pcap"), guessing);

async function recordsIn(...paths) {
  const records = [];
  const summary = await readRecords(paths, (record) => records.push(record.copy()));
  return { records, summary };
}

const tshark = (path, ...args) =>
  execFileSync("tshark", ["-r", path, ...args], { encoding: "utf8", maxBuffer: 1 << 28, stdio: "pipe" });

/** The objects of tshark's JSON, at any depth, that have the member `name`. */
function objectsWith(name, tree) {
  if (typeof tree !== "object" || !tree) return [];
  return name in tree ? [tree] : Object.values(tree).flatMap((branch) => objectsWith(name, branch));
}

function flowsByTshark(path) {
  const tree = JSON.parse(tshark(path, "-d", "udp.port==1-65535,cflow", "-T", "json", "--no-duplicate-keys"));
  return objectsWith("cflow.protocol", tree).map((flow) => {
    const field = (name) => [flow[`cflow.${name}`]].flat()[0];
    const address = (end) => field(`${end}addr`) ?? field(`${end}addrv6`);
    const ports = ["6", "17"].includes(field("protocol")) ? [field("srcport"), field("dstport")] : [];
    return [address("src"), address("dst"), field("protocol"), ...ports, field("packets")].join(" ");
  });
}

function describeFlow({ addresses, protocol, sourcePort, destinationPort, forward }) {
  const ports = [6, 17].includes(protocol) ? [sourcePort, destinationPort] : [];
  return [formatAddress(addresses, 0), formatAddress(addresses, 4), protocol, ...ports, forward.packets].join(" ");
}

test("every shared sample reads, with nothing malformed", async () => {
  for (const name of readdirSync(log(""))) {
    const { summary } = await recordsIn(log(name));
    expect([name, summary.malformedRecords, summary.formats.length]).toEqual([name, 0, 1]);
    // Two hold no template, and one nothing else.
    if (!/ipfixprobe|ndpi_netflowv9/.test(name)) expect(summary.records).toBeGreaterThan(0);
  }
  expect((await recordsIn(log("slips_suricata.eve.json.gz"))).summary.records).toBe(3512);
  expect((await recordsIn(log(""))).summary.formats).toHaveLength(7);
});

test("the port scan in the Zeek JSON sample is found, and blocks nobody", async () => {
  const { reports } = await detectIncidents([log("slips_vertical-scan.conn.json")]);
  const incident = { kind: "port-scan", target: "45.33.32.156", sources: [{ address: "192.168.1.9" }] };
  expect(reports).toMatchObject([{ incident, block: [] }]);
});

const NETFLOW = [
  "akvorado_nfv5",
  "akvorado_data+templates",
  "pktvisor_ipfix",
  "pmacct_ipfix-cisco",
  "pmacct_nfv9-cisco",
];
test.each(NETFLOW)("%s gives tshark's flows", async (name) => {
  const { records } = await recordsIn(log(`${name}.pcap`));
  expect(records.map(describeFlow)).toEqual(flowsByTshark(log(`${name}.pcap`)));
});

test("templates carry over to the next capture, in the order of time", async () => {
  const parts = ["data", "templates"].map((part) => log(`akvorado_ipfixprobe-${part}.pcap`));
  execFileSync("mergecap", ["-w", scratch("merged"), ...parts]);
  const { records } = await recordsIn(...parts);
  expect(records.length).toBeGreaterThan(0);
  expect(records.map(describeFlow)).toEqual(flowsByTshark(scratch("merged")));
});

test.each(["akvorado_data-1140", "akvorado_data-sflow-expanded-sample", "ndpi_sflow"])(
  "%s gives tshark's samples",
  async (name) => {
    const path = log(`${name}.pcap`);
    const samples = objectsWith(
      "sflow.flow_sample.sampling_rate",
      JSON.parse(tshark(path, "-T", "json", "--no-duplicate-keys")),
    );
    const expected = samples.map((sample) => {
      const [ip] = [...objectsWith("ip.src", sample), ...objectsWith("ipv6.src", sample)];
      const bytes = Number(ip["ip.len"] ?? 40 + Number(ip["ipv6.plen"]));
      return [Number(sample["sflow.flow_sample.sampling_rate"]), ip["ip.src"] ?? ip["ipv6.src"], bytes];
    });
    const { records } = await recordsIn(path);
    expect(
      records.map(({ sampling, addresses, forward }) => [sampling, formatAddress(addresses), forward.bytes]),
    ).toEqual(expected);
  },
);

const SOFTFLOWD = [
  "-v 5",
  "-v 9",
  "-v 10",
  "-v 10 -b",
  "-v 10 -A sec",
  "-v 10 -A milli",
  "-v 10 -A micro",
  "-v 10 -A nano",
];
test.each([...SOFTFLOWD, "Argus"])("the records of %s add up to the capture, at its times", async (exporter) => {
  const output = scratch("records");
  await (exporter === "Argus"
    ? writeArgusLog(guessing, output)
    : writeSoftflowdExports(guessing, output, exporter.split(" ")));
  const { packets, bytes, start, end } = await readPackets([guessing], () => {});
  const { records, summary } = await recordsIn(output);
  expect(summary).toMatchObject({ packets, bytes, malformedRecords: 0 });
  expect(Math.abs(Math.min(...records.map((record) => record.start)) - start)).toBeLessThan(1e6);
  expect(Math.abs(Math.max(...records.map((record) => record.end)) - end)).toBeLessThan(1e6);
});

test("softflowd's two-way records, whose source is not the initiator, give the sample's incidents", async () => {
  writeFileSync(scratch("office.pcap"), gunzipSync(readFileSync(join(ROOT, "samples/office.pcap.gz"))));
  await writeSoftflowdExports(scratch("office.pcap"), scratch("two-way"), ["-v", "10", "-b"]);
  const { reports } = await detectIncidents([scratch("two-way")]);
  expect(reports.map(({ incident }) => incident.kind)).toEqual(["port-scan", "password-guessing", "reflection"]);
});

test.each(["5", "9", "10"])("softflowd's sampling rate is applied in version %s", async (version) => {
  await writeSoftflowdExports(guessing, scratch("sampled"), ["-v", version, "-s", "4"]);
  const { records } = await recordsIn(scratch("sampled"));
  expect(new Set(records.map(({ sampling }) => sampling))).toEqual(new Set([4]));
});

test("--listen finds an attack in what softflowd sends it", async () => {
  const child = spawn(process.execPath, [
    WEIR,
    "detect",
    "--listen",
    "0",
    "--delay",
    "2s",
    "--eve",
    scratch("eve.json"),
  ]);
  onTestFinished(() => child.kill("SIGKILL"));
  let notices = "";
  child.stderr.on("data", (text) => {
    notices += text;
  });
  const wait = { timeout: 30_000 };
  const port = await vi.waitFor(() => Number(/127\.0\.0\.1:(\d+)/.exec(notices)[1]), wait);
  copyFileSync(shared("data/captures/attack/pcaphunt_hs-icmpScan.pcap"), scratch("sweep.pcap"));
  await runSoftflowd(scratch("sweep.pcap"), port, ["-v", "10"]);
  await vi.waitFor(
    () => expect(jsonLines(readFileSync(scratch("eve.json"), "utf8"))[0].alert.metadata.kind).toEqual(["host-sweep"]),
    wait,
  );
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([0, null]);
});

test("softflowd and Argus keep 80% of the attacks found from packets, with no more false incidents", {
  timeout: 900_000,
}, async () => {
  mkdirSync(scratch("public"));
  await exportPublicCaptures(scratch("public"));
  const { packets, ...exporters } = await compareSources([], scratch("public"));
  expect(packets.found).toBeGreaterThan(20);
  for (const totals of Object.values(exporters)) {
    expect(totals.benign).toBe(packets.benign);
    expect(totals["also from packets"]).toBeGreaterThanOrEqual(0.8 * packets.found);
    expect(totals["benign with incident"]).toBeLessThanOrEqual(packets["benign with incident"]);
  }
});
