import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { asIpv6, asPcapng, asRotated, manyAttacks } from "./support/captures.ts";
import { benchmarkCapture, gzipped } from "./support/inputs.ts";
import { libraryCommand, measureInTurn, piped, threeDigits, weirCommand } from "./support/measure.ts";

const PACKETS = 2_000_000;
const SEED = 3;
/** Ten times the packets need 7 GB of disk, so they run only when asked for. */
const SIZES = [PACKETS / 10, PACKETS, ...(process.env.WEIR_BENCH_LARGE ? [10 * PACKETS] : [])];

const folder = mkdtempSync(join(tmpdir(), "weir-detect-"));
const detect = (input: string): string[] => weirCommand("detect", input);
const nfpcapd = (input: string): string[] => ["nfpcapd", "-r", input, "-w", folder];

function race(name: string, ours: string[], peer?: string[], runs = 3) {
  const [weir, theirs] = measureInTurn(peer ? [ours, peer] : [ours], runs);
  const beside = peer && {
    "peer's s": threeDigits(theirs.seconds),
    "peer's MB": threeDigits(theirs.megabytes),
    "time ratio": threeDigits(weir.seconds / theirs.seconds),
  };
  return { case: name, s: threeDigits(weir.seconds), MB: threeDigits(weir.megabytes), ...beside };
}

async function bySize() {
  const rows = [];
  for (const kind of ["mixed", "flood"] as const) {
    for (const packets of SIZES) {
      const capture = await benchmarkCapture(kind, packets, SEED);
      // nfpcapd would need 6 GB for the largest flood.
      const peer = kind === "mixed" || packets <= PACKETS ? nfpcapd(capture) : undefined;
      rows.push(race(`${kind}, ${packets} packets`, detect(capture), peer, peer ? 5 : 3));
    }
  }
  return rows;
}

async function byForm(mixed: string) {
  const files = { pcapng: await asPcapng(mixed), IPv6: await asIpv6(mixed) };
  const gzip = await gzipped(mixed);
  const rows = [
    ...Object.entries(files).map(([form, path]) => race(`mixed, ${form}`, detect(path), nfpcapd(path))),
    // nfpcapd reads only plain files.
    race("mixed, gzip, beside gzip -t", detect(gzip), ["gzip", "-t", gzip]),
    race("mixed, pipe, beside the file", piped(mixed, detect("-")), nfpcapd(mixed)),
    race("mixed, 200 files", detect(await asRotated(mixed))),
  ];
  for (const count of [20, 200]) {
    const capture = await manyAttacks(count);
    rows.push(race(`${count} attacks at once`, detect(capture), nfpcapd(capture)));
  }
  return rows;
}

function byCall(mixed: string) {
  return [
    race("weir calibrate", weirCommand("calibrate", mixed, "-o", join(folder, "site.weir"))),
    race("weir inspect, beside capinfos", weirCommand("inspect", mixed), ["capinfos", mixed]),
    race("detectIncidents", libraryCommand("await weir.detectIncidents(args);", mixed), nfpcapd(mixed)),
    race("readPackets", libraryCommand("await weir.readPackets(args, () => {});", mixed), nfpcapd(mixed)),
  ];
}

try {
  const mixed = await benchmarkCapture("mixed", PACKETS, SEED);
  console.log("The peer is nfpcapd unless another is named.");
  console.table([...(await bySize()), ...(await byForm(mixed)), ...byCall(mixed)]);
} finally {
  rmSync(folder, { recursive: true });
}
