import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "weir-ids";
import { Lab, peakMegabytes, until } from "./support/lab.ts";
import { measure, weirCommand } from "./support/measure.ts";

const BLOCKS = 20_000;
const RUNS = 3;

const lab = new Lab();
const { server } = lab;
const median = (values: number[]): number => Math.round(values.sort((a, b) => a - b)[values.length >> 1]);

/** A quarter of the blocks are IPv6. Those beyond the first `active` have ended. */
async function storeOf(blocks: number, active: number): Promise<string> {
  const path = lab.path(`${blocks}.db`);
  const store = await openStore(path, { create: true });
  const now = Date.now();
  store.saveBlocks(
    Array.from({ length: blocks }, (_, n) => ({
      address: n % 4 ? `10.${n >> 16}.${(n >> 8) & 255}.${n & 255}` : `2001:db8:${(1 + n / 4).toString(16)}::/64`,
      origin: "detector",
      reason: "HTTP flood against 192.0.2.1",
      created: now - n,
      expires: n < active ? now + 600_000 : now,
    })),
  );
  store.close();
  return path;
}

/** With no detector running, a change writes the whole table; the peer is nft loading that from a file. */
async function manage(blocks: number, ...flags: string[]) {
  const path = await storeOf(blocks, blocks / 2 - 1);
  const inLab = (...command: string[]) => measure(["ip", "netns", "exec", server.namespace, ...command], RUNS);
  const figures = (...args: string[]): string => {
    const { seconds, megabytes } = inLab(...weirCommand("blocks", ...args, "--store", path, ...flags));
    return `${seconds.toFixed(2)} s, ${Math.round(megabytes)} MB`;
  };
  const [list, all, add] = [figures("list"), figures("list", "--all", "--json"), figures("add", "203.0.113.5")];
  writeFileSync(lab.path("rules.nft"), `flush ruleset\n${server.sh("nft list ruleset")}`);
  const nft = inLab("nft", "--file", lab.path("rules.nft")).seconds;
  const remove = figures("remove", "203.0.113.5");
  return { list, "list --all --json": all, add, remove, "nft alone s": Number(nft.toFixed(2)) };
}

function longAllowList(): string {
  const ranges = Array.from({ length: 10_000 }, (_, n) => `100.${64 + (n >> 8)}.${n & 255}.0/25`);
  writeFileSync(lab.path("allow.toml"), `allow = ${JSON.stringify(ranges)}`);
  return lab.path("allow.toml");
}

/** From starting the process to capturing, with an empty firewall; beside nft loading the same table from a file. */
async function restore(): Promise<{ weir: number[]; nft: number[]; megabytes: number[] }> {
  const path = await storeOf(BLOCKS, BLOCKS);
  const times = { weir: [] as number[], nft: [] as number[], megabytes: [] as number[] };
  for (let run = 0; run < RUNS; run++) {
    server.sh("nft flush ruleset");
    const start = performance.now();
    const detector = await server.watch("-i", "lab", "--block", "--store", path);
    times.weir.push(performance.now() - start);
    times.megabytes.push(peakMegabytes(detector.child.pid));
    await detector.stop();
    const rules = server.sh("nft list ruleset; nft flush ruleset");
    if (rules.match(/ expires /g)?.length !== BLOCKS) throw new Error("some blocks were not restored");
    writeFileSync(lab.path("rules.nft"), rules);
    const nftStart = performance.now();
    server.sh(`nft --file ${lab.path("rules.nft")}`);
    times.nft.push(performance.now() - nftStart);
  }
  return times;
}

/** From launching wrk against nginx to the first record, and to the first that says that the firewall has the block. */
async function react(): Promise<{ report: number[]; block: number[] }> {
  await lab.serveWeb();
  const times = { report: [] as number[], block: [] as number[] };
  for (let run = 0; run < RUNS; run++) {
    // The last attacker's connections linger, so each run has a new one and watches only that.
    const attacker = lab.addClient(66 + run);
    const flags = ["--filter", `host ${attacker.address}`, "--block", "--store", lab.path("react.db")];
    const detector = await server.watch("-i", "lab", ...flags);
    // Starts each run at another point of the detector's half-second cycle.
    await sleep(1000 - (Date.now() % 500) + (500 * run) / RUNS);
    const start = Date.now();
    const load = attacker.start("wrk", "-t1", "-c32", "-d6s", `http://${server.address}/`);
    const block = await until("a block", () => detector.records.find(({ alert }) => alert.action === "blocked"));
    times.report.push(detector.records[0].seenAt - start);
    times.block.push(block.seenAt - start);
    await Promise.all([load.stop("SIGKILL"), detector.stop()]);
  }
  return times;
}

try {
  console.table({
    "10 blocks, half in force": await manage(10),
    "10,000": await manage(10_000),
    "100,000": await manage(100_000),
    "100,000, and 10,000 allowed ranges": await manage(100_000, "--config", longAllowList()),
  });
  const restored = await restore();
  const [weir, nft] = [median(restored.weir), median(restored.nft)];
  console.table({
    [`restore ${BLOCKS} blocks`]: {
      "weir ms": weir,
      "weir MB": median(restored.megabytes),
      "nft alone ms": nft,
      ratio: Number((weir / nft).toFixed(1)),
    },
  });
  const rows = Object.entries(await react()).map(([name, times]) => [
    `HTTP flood to ${name}`,
    { "median ms": median(times), "worst ms": Math.max(...times) },
  ]);
  console.table(Object.fromEntries(rows));
} finally {
  lab.close();
}
