import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { benchmarkCapture } from "./support/inputs.ts";
import { measureInTurn, threeDigits, weirCommand } from "./support/measure.ts";

const SEED = 3;
const PROFILES = ["dns", "tls", "http", "logins"];

const folder = mkdtempSync(join(tmpdir(), "weir-names-"));

/** The peer names every flow's protocol and host in one pass. `weir detect` also reads all in one pass, and judges it. */
async function race(packets: number) {
  const capture = await benchmarkCapture("mixed", packets, SEED);
  const cases = {
    ...Object.fromEntries(
      PROFILES.map((profile) => [
        `flows --profile ${profile}`,
        weirCommand("flows", capture, "--profile", profile, "-o", join(folder, `${profile}.csv`)),
      ]),
    ),
    detect: weirCommand("detect", capture),
  };
  const peer = ["ndpiReader", "-q", "-i", capture, "-C", join(folder, "ndpi.csv")];
  const [theirs, ...ours] = measureInTurn([peer, ...Object.values(cases)]);
  return Object.keys(cases).map((name, at) => ({
    case: `${packets} packets: ${name}`,
    s: threeDigits(ours[at].seconds),
    MB: threeDigits(ours[at].megabytes),
    "ndpiReader's s": threeDigits(theirs.seconds),
    "times as fast": threeDigits(theirs.seconds / ours[at].seconds),
  }));
}

try {
  console.table([...(await race(200_000)), ...(await race(2_000_000))]);
} finally {
  rmSync(folder, { recursive: true });
}
