import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { detectIncidents, extractIncident, formatAddress, openStore, readPackets } from "weir-ids";
import { datagramCapture } from "../../generator/datagram-capture.ts";
import { netflowDatagrams, ZEEK_HEADER, zeekLine } from "../../generator/record-writers.ts";
import { exported } from "../support/records.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, scratchFolder, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const [TARGET, SCANNER] = ["192.0.2.10", "203.0.113.1"];
const scan = traffic(textbook["port-scan"](SCANNER), TARGET);
const attacks = {
  "port-scan": scan,
  reflection: traffic(textbook.reflection(), TARGET, { seconds: 3 }),
  "http-flood": traffic(textbook["http-flood"]("203.0.113.7"), TARGET, { seconds: 3 }),
};
let reports = [];

const reportOf = (kind) => reports.find(({ incident }) => incident.kind === kind);

async function framesOf(path) {
  const frames = [];
  const onFrame = ({ time }, { bytes, wireLength }) =>
    frames.push(`${time} ${wireLength} ${Buffer.from(bytes).toString("hex")}`);
  await readPackets([path], () => {}, { onFrame });
  return frames;
}

beforeAll(async () => {
  const capture = writeCapture(scratch("all.pcap"), ...Object.values(attacks));
  ({ reports } = await detectIncidents([capture], { store: scratch("weir.db") }));
}, 120_000);

test.each([
  ["port-scan", "pcap"],
  ["reflection", "pcapng"],
  ["http-flood", "pcap.gz"],
])("of three attacks on one host, exactly the frames of the %s are cut, as %s", async (kind, ending) => {
  const output = scratch(`${kind}.${ending}`);
  const { packets } = await extractIncident(reportOf(kind), { inputs: [scratch("all.pcap")], output });
  const headers = async (path) => {
    const seen = [];
    await readPackets([path], ({ addresses, sourcePort, destinationPort, ipLength }) =>
      seen.push(`${formatAddress(addresses)} ${sourcePort} ${destinationPort} ${ipLength}`),
    );
    return seen.sort();
  };
  expect(await headers(output)).toEqual(await headers(writeCapture(scratch("alone.pcap"), attacks[kind])));
  const original = new Set(await framesOf(scratch("all.pcap")));
  expect((await framesOf(output)).filter((frame) => original.has(frame))).toHaveLength(packets);
  expect(statSync(output).mode & 0o077).toBe(0);
});

test("the command finds the capture through the store, or the incident through the capture", () => {
  const { id } = reportOf("port-scan").incident;
  const stored = weir(["incidents", "extract", id.slice(0, 8), "--store", scratch("weir.db"), "-o", "-"], {
    encoding: "buffer",
  });
  const found = weir(["incidents", "extract", id, scratch("all.pcap"), "-o", scratch("found.pcap"), "--json"]);
  expect(JSON.parse(found.stdout)).toEqual({ packets: scan.length });
  expect(stored.stdout.equals(readFileSync(scratch("found.pcap")))).toBe(true);
  expect(weir(["incidents", "extract", id, "--store", scratch("weir.db"), "-o", scratch("all.pcap")]).stderr).toContain(
    "also an input",
  );
});

test("flows are cut from a capture and from a log, and a log gives no packets", async () => {
  const other = traffic(textbook["port-scan"]("203.0.113.2"), "192.0.2.11");
  writeFileSync(
    scratch("conn.log"),
    ZEEK_HEADER +
      exported([...scan, ...other], "zeek")
        .map(zeekLine)
        .join(""),
  );
  for (const input of ["all.pcap", "conn.log"]) {
    await extractIncident(reportOf("port-scan"), { inputs: [scratch(input)], output: scratch("flows.jsonl") });
    expect(jsonLines(readFileSync(scratch("flows.jsonl"), "utf8")).map((row) => row["Src IP"])).toEqual(
      Array(scan.length / 2).fill(SCANNER),
    );
  }
  const asPackets = extractIncident(reportOf("port-scan"), {
    inputs: [scratch("conn.log")],
    output: scratch("no.pcap"),
  });
  await expect(asPackets).rejects.toThrow("holds records, not their packets");
});

test("the command reads flow exports by the settings that found the incident", () => {
  const input = scratch("exports.pcap");
  writeFileSync(
    input,
    datagramCapture(netflowDatagrams(exported(traffic(textbook["syn-flood"](), TARGET, { seconds: 1 }), "one-way"), 9)),
  );
  writeFileSync(scratch("weir.toml"), "sampling = 10");
  const config = ["--config", scratch("weir.toml")];
  const [id] = jsonLines(weir(["detect", input, "--json", ...config]).stdout)[0].alert.metadata.incident_id;
  weir(["incidents", "extract", id, input, "-o", scratch("sampled.jsonl"), ...config]);
  expect(jsonLines(readFileSync(scratch("sampled.jsonl"), "utf8"))[0]["Total Fwd Packet"]).toBe(10);
});

test("a server's log gives the guesser's logins", async () => {
  const line = (second, from) =>
    `2026-01-01T00:00:${10 + second}+00:00 host sshd[${100 + second}]: Failed password for user${second} from ${from} port ${4000 + second} ssh2\n`;
  const lines = Array.from({ length: 40 }, (_, second) => line(second, second === 20 ? "198.51.100.1" : SCANNER));
  writeFileSync(scratch("auth.log"), lines.join(""));
  const [report] = (await detectIncidents([scratch("auth.log")])).reports;
  expect(await extractIncident(report, { inputs: [scratch("auth.log")], output: scratch("logins.csv") })).toEqual({
    rows: 39,
  });
});

test.each(["none.pcap", "none.csv"])("the wrong capture is refused, and leaves no %s", async (name) => {
  const inputs = [writeCapture(scratch("other.pcap"), attacks.reflection)];
  await expect(extractIncident(reportOf("port-scan"), { inputs, output: scratch(name) })).rejects.toThrow(
    "holds nothing of incident",
  );
  expect(existsSync(scratch(name))).toBe(false);
});

test("a sample is kept only when asked for, holds the incident's first packets, and goes with it", async () => {
  const extract = (kind, store) => extractIncident(reportOf(kind), { store, output: scratch("sample.pcap") });
  const plain = await openStore(scratch("weir.db"));
  await expect(extract("port-scan", plain)).rejects.toThrow("only with --keep-packets");
  plain.close();
  await detectIncidents([scratch("all.pcap")], { store: scratch("kept.db"), keepPackets: 2000 });
  const store = await openStore(scratch("kept.db"));
  for (const kind of Object.keys(attacks)) {
    await extract(kind, store);
    await extractIncident(reportOf(kind), { inputs: [scratch("all.pcap")], output: scratch("whole.pcap") });
    expect(await framesOf(scratch("sample.pcap")), kind).toEqual(
      (await framesOf(scratch("whole.pcap"))).slice(0, 2000),
    );
  }
  store.prune(-1);
  await expect(extract("port-scan", store)).rejects.toThrow("only with --keep-packets");
  store.close();
});
