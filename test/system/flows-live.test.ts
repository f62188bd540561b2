import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { jsonLines, scratchFolder, WEIR, weir } from "../support/weir.ts";

const scratch = scratchFolder();
const NAMESPACE = `weir-flows-${process.pid}`;
const inside = (...command) => ["netns", "exec", NAMESPACE, ...command];
const FIVE_REQUESTS = `
  const server = require("http").createServer((_, response) => response.end("hello")).listen(8080, "127.0.0.1", async () => {
    for (let request = 0; request < 5; request++) await (await fetch("http://127.0.0.1:8080", { headers: { connection: "close" } })).text();
    server.close();
  });`;

async function listening(...command) {
  const child = spawn("ip", inside(...command));
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stderr, "data");
  return child;
}

test("an interface gives the rows of a file of the same traffic, and open flows are written on Ctrl-C", async () => {
  execFileSync("ip", ["netns", "add", NAMESPACE]);
  onTestFinished(() => void execFileSync("ip", ["netns", "delete", NAMESPACE]));
  execFileSync("ip", inside("ip", "link", "set", "lo", "up"));
  const recorder = await listening("tcpdump", "-i", "lo", "-Z", "root", "-U", "-w", scratch("same.pcap"));
  const live = await listening(process.execPath, WEIR, "flows", "-i", "lo", "--json");
  execFileSync("ip", inside(process.execPath, "-e", FIVE_REQUESTS));
  // tcpdump hands its packets over once a second.
  await sleep(2500);
  for (const child of [recorder, live]) child.kill("SIGINT");
  const [output, [status]] = await Promise.all([text(live.stdout), once(live, "exit"), once(recorder, "exit")]);
  // Each listener stamps a packet itself, so times can differ by a microsecond.
  const untimed = (rows) =>
    jsonLines(rows).map((row) =>
      Object.entries(row).filter(([name]) => !/IAT|Time|Duration|Active|\/s|Rate/.test(name)),
    );
  expect([status, untimed(output).length]).toEqual([0, 5]);
  expect(untimed(output)).toEqual(untimed(weir(["flows", scratch("same.pcap"), "--json"]).stdout));
});
