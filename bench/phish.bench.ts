import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "weir-ids";
import { LIST_NAMES, readList } from "../recipes/phishing/lists.ts";
import { cached, ROOT, shared } from "./support/inputs.ts";
import { measure, PEER_PYTHON, weirCommand } from "./support/measure.ts";

const LISTS = shared("data/tables/phishing-urls");
const PEER = join(ROOT, "bench/phish-peer.py");
const SIZES = [
  { urls: 1, runs: 3, withPeer: true },
  { urls: 100_000, runs: 1, withPeer: true },
  { urls: 500_000, runs: 1, withPeer: false },
];

/** Real URLs of both kinds, drawn with repeats. Weir remembers nothing from one URL to the next. */
function urlList(count: number): Promise<string> {
  return cached(`urls-${count}.txt`, async (path) => {
    const listed = (await Promise.all(LIST_NAMES.map((name) => readList(LISTS, name)))).flat();
    const random = new Random(count);
    writeFileSync(path, Array.from({ length: count }, () => `${random.pick(listed).url.trim()}\n`).join(""));
  });
}

const peerModel = await cached("phish-peer.pickle", (path) =>
  execFileSync(PEER_PYTHON, [PEER, "fit", join(LISTS, "phishdataset/data_bal_20000.csv.gz"), path]),
);
const results = [];
for (const { urls, runs, withPeer } of SIZES) {
  const list = await urlList(urls);
  const ours = measure(weirCommand("phish", "--file", list, "--json"), runs);
  const peer = withPeer ? measure([PEER_PYTHON, PEER, "judge", peerModel, list], runs) : undefined;
  results.push({
    urls,
    "weir s": Number(ours.seconds.toFixed(2)),
    "URLs a second": Math.round(urls / ours.seconds),
    "weir MB": Math.round(ours.megabytes),
    ...(peer && {
      "scikit-learn s": Number(peer.seconds.toFixed(2)),
      "times faster": Number((peer.seconds / ours.seconds).toFixed(1)),
    }),
  });
}
console.table(results);
