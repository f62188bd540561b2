import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { pcap, pcapng } from "../input/frames.ts";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";
import { CONNECTION, client, datagram, meterIn, SERVER, spaced } from "../traffic/meter/support.ts";

const scratch = scratchFolder();
const { store } = meterIn(scratch);
const capture = store(pcapng(CONNECTION));

test("a file, a gzipped pipe and every output format give the same row", async () => {
  const { stdout, stderr } = weir(["flows", capture]);
  expect(stdout.split("\n")).toHaveLength(3);
  expect(stderr).toBe("8 packets read, 0 skipped; 1 row, 0 evicted.\n");
  expect(weir(["flows", "-"], { input: gzipSync(pcap(CONNECTION)) }).stdout).toBe(stdout);
  expect(JSON.parse(weir(["flows", capture, "-o", scratch("a.csv.gz"), "--json"]).stdout)).toMatchObject({ rows: 1 });
  expect(`${gunzipSync(readFileSync(scratch("a.csv.gz")))}`).toBe(stdout);
  weir(["flows", capture, "-o", scratch("a.parquet")]);
  const [stored] = await parquetReadObjects({ file: Uint8Array.from(readFileSync(scratch("a.parquet"))).buffer });
  const [row] = jsonLines(weir(["flows", capture, "--json"]).stdout);
  const expected = Object.entries(stored).map(([name, value]) => [
    name,
    typeof value === "string" ? value : expect.closeTo(Number(value)),
  ]);
  expect(row).toEqual(Object.fromEntries(expected));
});

test("unusable input exits with 2, a message and no rows", () => {
  const { status, stdout, stderr } = weir(["flows", store("no capture at all")]);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toMatch(/^weir: .* is not a capture or a log/);
});

test("host windows are written, labelled and limited to --home", () => {
  const flood = store(
    pcap(spaced(Array.from({ length: 600 }, (_, at) => datagram(`10.0.${at >> 8}.${at & 255}`, SERVER)))),
  );
  const args = [
    "flows",
    flood,
    "--profile",
    "host-windows",
    "--json",
    "--labels",
    store(`label,dst_ip\nflood,${SERVER}`),
  ];
  expect(jsonLines(weir(args).stdout)[0]).toMatchObject({ view: "target", dst_ip: SERVER, label: "flood" });
  expect(weir([...args, "--home", "203.0.113.0/24"]).stdout).toBe("");
});

test("Ctrl-C on a pipe writes the flows that are still open", async () => {
  const child = spawn(process.execPath, [WEIR, "flows", "-", "--json"]);
  child.stdin.write(
    pcap([
      [0, client("A")],
      [200e6, client("A")],
    ]),
  );
  await once(child.stdout, "readable");
  child.kill("SIGINT");
  const [output, [status]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  expect([status, ...jsonLines(output).map((row) => row["End Reason"])]).toEqual([0, "timeout", "end-of-input"]);
});
