import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { detectIncidents, openStore, toEveRecord } from "weir-ids";
import { block } from "../respond/support.ts";
import { textbook, traffic, writeCapture } from "../support/traffic.ts";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const TARGET = "192.0.2.10";
const capture = scratch("flood.pcap");
writeCapture(capture, traffic(textbook["http-flood"](), TARGET, { seconds: 5 }));

const blocksOf = (records) => [...new Set(records.flatMap(({ alert }) => alert.metadata.block))];
const refusal = ({ status, stderr }) => `${status} ${stderr}`;

test("a capture gives a table, and the same records on every other output", async () => {
  const [eve, store] = [scratch("eve.json"), scratch("file.db")];
  const table = weir(["detect", capture, "--eve", eve, "--store", store]);
  expect(table.stdout).toMatch(/HTTP flood +192\.0\.2\.10.*Why.*Would block/s);
  expect(table.stderr).toMatch(/^1 incident in [\d,]+ packets/);
  const { stdout } = weir(["detect", "-", "--json"], { input: readFileSync(capture) });
  expect(readFileSync(eve, "utf8")).toBe(stdout);
  const records = jsonLines(stdout);
  expect(records.map(({ alert }) => alert.metadata.state).join()).toMatch(/^open(,update)*,closed$/);

  const { reports, counters } = await detectIncidents([capture]);
  expect(reports.map(toEveRecord)).toEqual([records.at(-1)]);
  const kept = await openStore(store);
  expect(kept.incidents()).toEqual(reports.map((report) => ({ ...report, seenBy: [capture], files: [capture] })));
  expect(kept.traffic().reduce((sum, { packets }) => sum + packets, 0)).toBe(counters.packets);
});

test("--block on a file only says what would be blocked, less what --allow names", () => {
  const [allowed, ...others] = blocksOf(jsonLines(weir(["detect", capture, "--json"]).stdout));
  const { status, stdout, stderr } = weir(["detect", capture, "--json", "--block", "--allow", `10.9.9.9, ${allowed}`]);
  expect([status, stderr]).toEqual([0, expect.stringContaining("never changes the firewall")]);
  expect(blocksOf(jsonLines(stdout))).toEqual(others);
  expect(stdout).not.toContain('"blocked"');
});

test("--home leaves out attacks on other networks", () => {
  const { stdout, stderr } = weir(["detect", capture, "--home", "198.18.0.0/15"]);
  expect([stdout, stderr]).toEqual(["", expect.stringMatching(/^No incidents in/)]);
});

test("wrong calls are refused and leave files as they were", () => {
  const before = readFileSync(capture);
  expect(refusal(weir(["detect"]))).toMatch(/^2 weir: name a capture/);
  expect(refusal(weir(["detect", capture, "--allow", "10.0.0/8"]))).toMatch(/^2 weir: --allow: "10.0.0\/8" is not/);
  expect(refusal(weir(["detect", capture, "--eve", capture]))).toMatch(/^2 .*is not an EVE log/);
  expect(refusal(weir(["detect", scratch("absent.pcap"), "--eve", scratch("new.json")]))).toMatch(/^2 .*absent.pcap/);
  expect(readFileSync(capture).equals(before)).toBe(true);
  expect(existsSync(scratch("new.json"))).toBe(false);
});

test("live capture without a capture program says what to install", () => {
  const env = { ...process.env, PATH: scratch("empty") };
  expect(refusal(weir(["detect", "-i", "eth0"], { env }))).toMatch(/^2 .*install the tcpdump package/);
});

test("a capture program that dies in mid-packet is restarted, and SIGTERM closes the incident", async () => {
  mkdirSync(scratch("bin"));
  const standIn = `#!${process.execPath}
    const fs = require("node:fs");
    const again = fs.existsSync(__filename + ".ran");
    fs.writeFileSync(__filename + ".ran", "");
    console.error("tcpdump: listening on eth0");
    process.on("SIGUSR1", () => {});
    const bytes = fs.readFileSync(${JSON.stringify(capture)});
    process.stdout.write(again ? bytes : bytes.subarray(0, 50), () => console.error("12 packets dropped by kernel"));
    if (again) setTimeout(() => {}, 60_000);`;
  writeFileSync(scratch("bin/tcpdump"), standIn, { mode: 0o755 });
  const env = { ...process.env, PATH: scratch("bin") };
  const child = spawn(process.execPath, [WEIR, "detect", "-i", "eth0", "--json"], { env });
  onTestFinished(() => child.kill());
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      output[name] += chunk;
    });
  await vi.waitFor(() => expect(output.stdout).toContain('"open"'), { timeout: 60_000 });
  child.kill("SIGTERM");
  expect(await once(child, "close")).toEqual([0, null]);
  expect(jsonLines(output.stdout).at(-1)).toMatchObject({
    dest_ip: TARGET,
    alert: { metadata: { state: ["closed"] } },
  });
  expect(output.stderr).toMatch(/starting it again.*(12|24) packets dropped by the kernel/s);
});

test("--kind turns blocking off for one kind, and a slip in it is refused", () => {
  const detect = (...settings) => weir(["detect", capture, "--json", ...settings.flatMap((one) => ["--kind", one])]);
  const records = jsonLines(detect("http-flood.block=false", "http-flood.block-time=1h").stdout);
  const { metadata } = records.findLast(({ alert }) => alert.metadata.kind[0] === "http-flood").alert;
  expect(metadata).toMatchObject({ block: [], spared: [expect.stringContaining("blocking is off for http-flood")] });
  expect(refusal(detect("httpflood.block=false"))).toMatch(/^2 .*"httpflood" is not one of Weir's kinds; .*http-flood/);
  expect(refusal(detect("http-flood.block=no"))).toMatch(/^2 .*like KIND.block=false/);
  expect(refusal(detect("http-flood.block-scope=all"))).toMatch(/^2 .*--kind.http-flood.block-scope: "all" is not/);
});

test("weir blocks lists a store as text, and says when a change could not be put in force", async () => {
  const path = scratch("blocks.db");
  const store = await openStore(path, { create: true });
  store.saveBlocks([block("2001:db8::/64", { reason: "\x1b[2J\x9b" }), block("203.0.113.9", { expires: 1 })]);
  const blocks = (...args) => weir(["blocks", ...args, "--store", path]);
  expect(blocks("list").stdout).toMatch(/^ADDRESS.*\n2001:db8::\/64 .* min +detector +\\u\{1b\}\[2J\\u\{9b\}\n$/);
  expect(blocks("list", "--json").stdout).toContain('"reason":"\\u001b[2J\\u009b"');
  expect(refusal(blocks("add", "0.0.0.0/0"))).toMatch(/^2 .*too wide/);
  expect(refusal(blocks("add", "203.0.113.9", "--port", "ssh"))).toMatch(/^2 .*"ssh" is not a port/);
  expect(refusal(blocks("add", "203.0.113.9", "--target", "192.0.2.1"))).toMatch(/^2 .*add --port/);
  expect(refusal(blocks("add", "203.0.113.9", "--port", "22", "--target", "::2"))).toMatch(/^2 .*cannot reach/);
  store.saveBlocks([block("2001:db8::/64", { service: { protocol: "udp", port: 53 } })]);
  expect(blocks("list").stdout).toMatch(/KEPT FROM.*(?=.*the whole host)(?=.*UDP port 53)/s);
  expect(refusal(blocks("remove", "203.0.113.9"))).toMatch(/^2 .*no block of its own/);
  expect(refusal(blocks("remove", "2001:db8::7"))).toMatch(/^2 weir: recorded, but not yet in force/);
  expect(store.blocks()).toEqual([]);
});
