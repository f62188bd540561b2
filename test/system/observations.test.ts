import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { jsonLines, scratchFolder, shared, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const capturesIn = (folder) =>
  readdirSync(shared("data", folder), { recursive: true })
    .filter((name) => /\.pcap(ng)?(\.gz)?$/.test(name))
    .sort()
    .map((name) => shared("data", folder, name));
const rowsOf = (profile, path) => jsonLines(weir(["flows", path, "--profile", profile, "--json"]).stdout);

/** Each row is a packet's fields, and each field a list. */
function tshark(path, filter, fields) {
  const args = [
    "-n",
    "-r",
    path,
    "-Y",
    filter,
    "-T",
    "fields",
    "-E",
    "aggregator=\x1f",
    ...fields.flatMap((field) => ["-e", field]),
  ];
  const text = execFileSync("tshark", args, {
    encoding: "latin1",
    maxBuffer: 1 << 30,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split("\t").map((cell) => cell.split("\x1f").filter(Boolean)));
}

/** The share of `wanted` that is in `found`, each repeat counting. */
function shareFound(what, wanted, found) {
  const left = new Map();
  for (const key of found) left.set(key, (left.get(key) ?? 0) + 1);
  const hits = wanted.filter((key) => left.set(key, (left.get(key) ?? 0) - 1).get(key) >= 0).length;
  console.log(`${what}: ${hits} of ${wanted.length}`);
  return hits / wanted.length;
}

describe("in the public captures, Weir finds 99% of what tshark does", () => {
  const all = scratch("all.pcapng");
  const seen = { dns: new Set(), tls: new Set(), http: [] };
  /** The two write bytes that are not printable in their own ways. */
  const plain = (text) => text.replace(/\\x[\da-f]{2}|\\\d{3}|\\[abfnrtv]|[^!-~]|<Root>/g, "").toLowerCase();

  beforeAll(() => {
    const folders = ["captures/attack", "captures/benign", "captures/formats", "traffic", "programs"];
    execFileSync("mergecap", ["-a", "-w", all, ...folders.flatMap(capturesIn)]);
    // Not the packets that ICMP errors quote, nor SSDP, which borrows HTTP's fields.
    const filter =
      "(dns.qry.name or tls.handshake.extensions_server_name or (http.request and tcp)) and not (icmp or icmpv6)";
    const fields = ["tcp.srcport", "udp.srcport", "tcp.dstport", "udp.dstport", "dns.flags.response", "dns.qry.name"];
    const rows = tshark(all, filter, [...fields, "tls.handshake.extensions_server_name", "http.request.method"]);
    for (const [tcpFrom, udpFrom, tcpTo, udpTo, [isResponse], queries, names, methods] of rows) {
      const [from, to] = [tcpFrom.at(-1) ?? udpFrom.at(-1), tcpTo.at(-1) ?? udpTo.at(-1)];
      for (const query of queries) seen.dns.add(`${/1|True/.test(isResponse) ? to : from} ${plain(query)}`);
      for (const name of names) seen.tls.add(`${from} ${plain(name)}`);
      seen.http.push(...methods.map((method) => `${from} ${method}`));
    }
  });

  test.each([
    ["dns", 10_000, ({ query }) => plain(query ?? "")],
    ["tls", 900, (row) => plain(row.server_name ?? "")],
    ["http", 10_000, ({ method }) => method],
  ])("%s, by the client's port", (profile, least, keyOf) => {
    const wanted = [...seen[profile]];
    const found = rowsOf(profile, all).map((row) => `${row["id.orig_p"]} ${keyOf(row)}`);
    expect(wanted.length).toBeGreaterThan(least);
    expect(shareFound(profile, wanted, found)).toBeGreaterThanOrEqual(0.99);
  });
});

test("99% of the login connections of real programs have the right outcome, and no other connection has a login", () => {
  const [wanted, found] = [[], []];
  for (const path of capturesIn("programs").filter((name) => /ssh|keyscan|rsync|pg-pool|weblogin/.test(name))) {
    // Every login of an attack was refused, and every ordinary one accepted.
    const outcome = path.includes("/attack-") ? "failed" : "succeeded";
    // What is sent only to log in: a third encrypted packet, after the service and the probe; a user's name; a form.
    const packets = new Map();
    const filter = "tcp.len > 0 and not tcp.analysis.retransmission and tcp.dstport in {22, 80, 5432}";
    const fields = ["tcp.srcport", "ssh.message_code", "pgsql.parameter_name", "http.request.method"];
    for (const [[port], codes, parameters, [method]] of tshark(path, filter, fields)) {
      if (parameters.includes("user") || method === "POST") packets.set(port, 3);
      else if (packets.has(port)) packets.set(port, packets.get(port) + 1);
      else if (codes.includes("21")) packets.set(port, 0);
    }
    for (const [port, count] of packets) if (count >= 3) wanted.push(`${path} ${port} ${outcome}`);
    found.push(...rowsOf("logins", path).map((row) => `${path} ${row["id.orig_p"]} ${row.outcome}`));
  }
  expect(wanted.length).toBeGreaterThan(500);
  expect(shareFound("logins", wanted, found)).toBeGreaterThanOrEqual(0.99);
  expect(found.filter((key) => !wanted.includes(key))).toEqual([]);
});
