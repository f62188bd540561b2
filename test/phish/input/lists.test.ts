import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { openPhishJudge, readUrlList } from "../../../src/phish/index.ts";
import { LISTS as PLAIN_LISTS, URLS } from "../../fuzz/seeds/phish.ts";
import { jsonLines, scratchFolder, weir } from "../../support/weir.ts";

const scratch = scratchFolder();
const records = JSON.parse(PLAIN_LISTS["objects.json"]);
const LISTS = {
  ...PLAIN_LISTS,
  "wrapped-lines.json": `{"urls": [\n${records.map((record) => JSON.stringify(record)).join(",\n")}\n]}`,
  "one-line.json": JSON.stringify({ urls: records }),
  "joined.json": records.map((record) => JSON.stringify(record, null, 2)).join("\n"),
};

async function read(name, content, options) {
  writeFileSync(scratch(name), content);
  const urls = [];
  for await (const batch of readUrlList(scratch(name), options)) urls.push(...batch);
  return urls;
}

test.each(Object.keys(LISTS))("%s gives its URLs in order", async (name) => {
  expect(await read(name, LISTS[name])).toEqual(URLS);
});

test.each([
  ["long.txt", (urls) => urls.join("\n")],
  ["long.csv", (urls) => `url,n\n${urls.map((url) => `${url},1`).join("\n")}`],
  ["long.json.gz", (urls) => gzipSync(JSON.stringify(urls.map((url) => ({ url }))))],
])("%s loses nothing between chunks", async (name, write) => {
  const urls = Array.from({ length: 30_000 }, (_, row) => `https://bücher${row}.example/`);
  expect(await read(name, write(urls))).toEqual(urls);
});

test("threads give a long list the verdicts of one, in order", async () => {
  const urls = Array.from(
    { length: 3000 },
    (_, row) => `https://${row % 2 ? "paypal-login" : "shop"}${row}.example/?${"x".repeat(2000)}`,
  );
  writeFileSync(scratch("shared.txt"), urls.join("\n"));
  const [judge, verdicts] = [await openPhishJudge(), []];
  for await (const batch of judge.judgeList(scratch("shared.txt"), { threads: 2 })) verdicts.push(...batch);
  expect(verdicts.map(({ url }) => url).join()).toBe(urls.join());
  expect(verdicts.slice(-100)).toEqual(judge.judge(urls.slice(-100)));
});

test("--column picks the column, and a wrong one is refused", async () => {
  const table = "url,final\na.example,b.example\n";
  expect(await read("two.csv", table, { column: "final" })).toEqual(["b.example"]);
  await expect(read("two.csv", table, { column: "last" })).rejects.toThrow('has no column "last"');
});

test("cut-off, commented or deep JSON and UTF-16 are refused by name", async () => {
  await expect(read("cut.json", '["a.example", "b.exa')).rejects.toThrow(/cut\.json: entry 2 is cut off/);
  await expect(read("noted.json", `// a note\n${LISTS["objects.json"]}`)).rejects.toThrow("entry 1 is not valid JSON");
  await expect(read("deep.json", `{"a":${"[".repeat(1000)}`)).rejects.toThrow("entry 1 nests over 100 deep");
  await expect(read("wide.txt", Buffer.from("a.example\n", "utf16le"))).rejects.toThrow("wide.txt is not UTF-8");
});

test.each([0, 1, 3])("a broken JSON line at %i is invalid in its place, and the list goes on", async (place) => {
  const lines = LISTS["lines.jsonl"].split("\n");
  for (const broken of ['{"id": 9, "url": "https://cut.exa', '{"id": 9,', '{"url": a.example}', '"a.example"}']) {
    const notices = [];
    const content = lines.toSpliced(place, 0, broken).join("\n");
    const urls = await read("broken.jsonl", content, { onNotice: (notice) => notices.push(notice) });
    expect(urls).toEqual(URLS.toSpliced(place, 0, broken));
    expect(notices).toEqual([expect.stringContaining(`entry ${place + 1} is not valid JSON`)]);
  }
});

test("standard input gives one object for each entry, and goes on past what is no URL", () => {
  const run = weir(["phish", "--file", "-", "--json"], { input: `${"x".repeat(600_000)}\n${LISTS["plain.txt"]}` });
  const [tooLong, ...verdicts] = jsonLines(run.stdout);
  expect(run.status).toBe(0);
  expect(tooLong.verdict).toBe("invalid");
  expect(verdicts.map(({ url }) => url)).toEqual(URLS);
  expect(verdicts.map(({ verdict }) => verdict === "invalid")).toEqual([false, true, false]);
  expect(Object.keys(verdicts[0])).toEqual(["url", "verdict", "score", "reasons"]);
});

test("a URL cannot write to the terminal", () => {
  const { stdout } = weir(["phish", "https://a.example/\x1b[2J\u202e"]);
  expect(stdout).toContain("a.example/\\u{1b}[2J\\u{202e}");
  expect(stdout).not.toContain("\x1b");
  const url = "https://a.example/\x9b2J\u202e";
  const json = weir(["phish", "--json", url]).stdout;
  expect([JSON.parse(json).url, /[^\n -~]/.test(json)]).toEqual([url, false]);
});

test("a call without URLs is a wrong call", () => {
  expect(weir(["phish"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--file") });
});
