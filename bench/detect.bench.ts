import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { benchmarkCapture, ROOT } from "./support/inputs.ts";
import { measure, weirCommand } from "./support/measure.ts";

const PACKETS = 2_000_000;
/** Ten times the packets need 7 GB of disk, so they run only when asked for. */
const sizes = process.env.WEIR_BENCH_LARGE ? [PACKETS, 10 * PACKETS] : [PACKETS];
const peerOutput = mkdtempSync(join(tmpdir(), "weir-nfpcapd-"));
const round = (value: number): number => Number(value.toPrecision(3));

const rows = [];
for (const kind of ["mixed", "flood"] as const) {
  for (const packets of sizes) {
    const capture = await benchmarkCapture(kind, packets, 2);
    const ours = measure(weirCommand("detect", capture), packets === PACKETS ? 5 : 3);
    const peer = packets === PACKETS ? measure(["nfpcapd", "-r", capture, "-w", peerOutput], 5) : undefined;
    const beside = peer && {
      "nfpcapd s": round(peer.seconds),
      "nfpcapd MB": round(peer.megabytes),
      "time ratio": round(ours.seconds / peer.seconds),
    };
    rows.push({ capture: kind, packets, "weir s": round(ours.seconds), "weir MB": round(ours.megabytes), ...beside });
  }
}
rmSync(peerOutput, { recursive: true });
console.table(rows);

const small = {
  "node -e 0": [process.execPath, "-e", "0"],
  "weir --help": weirCommand("--help"),
  "weir detect, sample": weirCommand("detect", join(ROOT, "samples/office.pcap.gz")),
};
console.table(
  Object.entries(small).map(([command, args]) => ({ command, ms: Math.round(1000 * measure(args, 11).seconds) })),
);
