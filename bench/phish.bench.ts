import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "weir-ids";
import { readLists } from "../recipes/phishing/lists.ts";
import { cached, ROOT, shared } from "./support/inputs.ts";
import {
  libraryCommand,
  type Measurement,
  measure,
  PEER_PYTHON,
  piped,
  threeDigits,
  weirCommand,
} from "./support/measure.ts";

const LISTS = shared("data/tables/phishing-urls");
const PEER = join(ROOT, "bench/phish-peer.py");
const LIBRARY_CALL = `const urls = (await import("node:fs")).readFileSync(args[0], "utf8").trimEnd().split("\\n");
  (await weir.openPhishJudge()).judge(urls);`;

/** Real URLs of both kinds, drawn with repeats. Weir remembers nothing from one URL to the next. */
function urlList(count: number): Promise<string> {
  return cached(`urls-${count}.txt`, async (path) => {
    const listed = await readLists(shared("data"));
    const random = new Random(count);
    writeFileSync(path, Array.from({ length: count }, () => `${random.pick(listed).url.trim()}\n`).join(""));
  });
}

const peerModel = await cached("phish-peer.pickle", (path) =>
  execFileSync(PEER_PYTHON, [PEER, "fit", join(LISTS, "phishdataset/data_bal_20000.csv.gz"), path]),
);
async function savedAs(ending: string, count: number, write: (urls: string[]) => string): Promise<string> {
  const list = await urlList(count);
  return cached(`urls-${count}.${ending}`, (path) =>
    writeFileSync(path, write(readFileSync(list, "utf8").trimEnd().split("\n"))),
  );
}

/** A shop's listing, with a link and an image in each row. */
function savedPage(rows: number): Promise<string> {
  const row = (n: number): string =>
    `<div class="row"><a href="${n % 3 ? "" : `https://shop${n}.example.org`}/item/${n}">Nuts &amp; bolts</a>` +
    `<img src="//cdn.example.net/${n}.png" alt=""><p>${"A few words about it. ".repeat(3)}</p></div>\n`;
  return cached(`page-${rows}.html`, (path) =>
    writeFileSync(path, Array.from({ length: rows }, (_, n) => row(n)).join("")),
  );
}

const figures = ({ seconds, megabytes }: Measurement) => ({
  "weir s": threeDigits(seconds),
  "weir MB": Math.round(megabytes),
});
const phishList = (path: string): string[] => weirCommand("phish", "--json", "--file", path);

function timeList(input: string, urls: number, command: string[], peerList?: string) {
  const runs = urls === 1 ? 3 : 1;
  const ours = measure(command, runs);
  const peer = peerList && measure([PEER_PYTHON, PEER, "judge", peerModel, peerList], runs);
  return {
    input,
    urls,
    ...figures(ours),
    "URLs a second": Math.round(urls / ours.seconds),
    ...(peer && {
      "scikit-learn s": threeDigits(peer.seconds),
      "times as fast": threeDigits(peer.seconds / ours.seconds),
    }),
  };
}

const [one, some, many] = [await urlList(1), await urlList(50_000), await urlList(100_000)];
const csv = await savedAs(
  "csv",
  50_000,
  (urls) => `id,url\n${urls.map((url, id) => `${id},"${url.replaceAll('"', '""')}"\n`).join("")}`,
);
const jsonLines = await savedAs("jsonl", 50_000, (urls) =>
  urls.map((url, id) => `${JSON.stringify({ id, url })}\n`).join(""),
);
console.table([
  timeList("text", 1, phishList(one), one),
  timeList("text", 50_000, phishList(some)),
  timeList("text", 100_000, phishList(many), many),
  timeList("text", 500_000, phishList(await urlList(500_000))),
  timeList("CSV", 50_000, phishList(csv)),
  timeList("JSON Lines", 50_000, phishList(jsonLines)),
  timeList("a pipe", 50_000, piped(some, phishList("-"))),
  timeList("library, one thread", 1, libraryCommand(LIBRARY_CALL, one)),
  timeList("library, one thread", 50_000, libraryCommand(LIBRARY_CALL, some)),
]);

const pages = [];
for (const rows of [100, 14_000, 140_000]) {
  const page = await savedPage(rows);
  const ours = measure(weirCommand("phish", "shop.example.com", "--html", page));
  pages.push({ "page kB": Math.round(readFileSync(page).length / 1000), ...figures(ours) });
}
console.table(pages);
