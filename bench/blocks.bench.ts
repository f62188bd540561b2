import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openStore } from "weir-ids";
import { Lab, until } from "./support/lab.ts";

const BLOCKS = 20_000;
const RUNS = 3;

const lab = new Lab();
const { server } = lab;
const median = (values: number[]): number => Math.round(values.sort((a, b) => a - b)[values.length >> 1]);

/** From starting the process to capturing, with an empty firewall; beside nft loading the same table from a file. */
async function restore(): Promise<{ weir: number[]; nft: number[] }> {
  const path = lab.path("restore.db");
  const store = await openStore(path, { create: true });
  const fields = { origin: "detector", reason: "HTTP flood", created: Date.now(), expires: Date.now() + 600_000 };
  store.saveBlocks(Array.from({ length: BLOCKS }, (_, n) => ({ address: `10.0.${n >> 8}.${n & 255}`, ...fields })));
  store.close();
  const times = { weir: [] as number[], nft: [] as number[] };
  for (let run = 0; run < RUNS; run++) {
    server.sh("nft flush ruleset");
    const start = performance.now();
    const detector = await server.watch("-i", "lab", "--block", "--store", path);
    times.weir.push(performance.now() - start);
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
    const load = attacker.start("wrk", "-t1", "-c32", "-d3s", `http://${server.address}/`);
    const block = await until("a block", () => detector.records.find(({ alert }) => alert.action === "blocked"));
    times.report.push(detector.records[0].seenAt - start);
    times.block.push(block.seenAt - start);
    await Promise.all([load.stop("SIGKILL"), detector.stop()]);
  }
  return times;
}

try {
  const restored = await restore();
  const [weir, nft] = [median(restored.weir), median(restored.nft)];
  console.table({
    [`restore ${BLOCKS} blocks`]: { "weir ms": weir, "nft alone ms": nft, ratio: Number((weir / nft).toFixed(1)) },
  });
  const rows = Object.entries(await react()).map(([name, times]) => [
    `HTTP flood to ${name}`,
    { "median ms": median(times), "worst ms": Math.max(...times) },
  ]);
  console.table(Object.fromEntries(rows));
} finally {
  lab.close();
}
