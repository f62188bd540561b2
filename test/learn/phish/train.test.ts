import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { findPhishThreshold, fitPhishModel, raisePhishThreshold } from "../../../src/learn/phish/index.ts";
import { encodeModel, loadModel } from "../../../src/model/model-file.ts";
import { openPhishJudge } from "../../../src/phish/index.ts";
import { labelledUrls } from "../../phish/urls.ts";
import { jsonLines, ROOT, scratchFolder, weir } from "../../support/weir.ts";

const scratch = scratchFolder();
const QUICK = { learner: "boosting", select: "none", settings: { rounds: 30 } };
const fresh = labelledUrls(40, 2);
const labelOf = ({ phishing }) => (phishing ? "phishing" : "legitimate");

function writeTable(name, header, rows) {
  writeFileSync(scratch(name), `${[header, ...rows].join("\n")}\n`);
  return scratch(name);
}
const writeUrls = (name, urls) =>
  writeTable(
    name,
    "URL,label",
    urls.map(({ url, phishing }) => `${url},${Number(phishing)}`),
  );

beforeAll(() => {
  const table = writeUrls("own.csv", [...labelledUrls(300, 1), { url: "no url", phishing: true }]);
  const run = weir(["train", table, "-o", scratch("own.weir")]);
  expect(run).toMatchObject({ status: 0, stderr: expect.stringContaining("1 of 301 rows hold no URL") });
}, 120_000);

test("a model trained on a table of URLs gives one answer in phish, predict and evaluate", () => {
  const [model, table] = [scratch("own.weir"), writeUrls("fresh.csv", fresh)];
  const verdicts = jsonLines(weir(["phish", "--model", model, "--file", table, "--json"]).stdout);
  expect(verdicts.map(({ verdict }) => verdict)).toEqual(fresh.map(labelOf));
  const predictions = weir(["predict", model, table]).stdout.trim().split("\n").slice(1);
  expect(predictions.map((line) => line.split(",")[0])).toEqual(fresh.map(labelOf));
  expect(weir(["evaluate", model, table, "--json"]).stdout).toMatch(/"accuracy": ?1\b/);
});

test("the same seed gives the same model", async () => {
  const bytesAt = async (threads) =>
    Buffer.from(encodeModel(await fitPhishModel(labelledUrls(200, 1), { ...QUICK, threads })));
  expect((await bytesAt(1)).equals(await bytesAt(2))).toBe(true);
});

test("a scheme and www. on one side of the training list are not learned", async () => {
  const skewed = labelledUrls(200, 1).map(({ url, phishing }) => ({
    url: url.replace("https://", phishing ? "http://" : "https://www."),
    phishing,
  }));
  const [plain, withArtefacts] = await Promise.all(
    [labelledUrls(200, 1), skewed].map((urls) => fitPhishModel(urls, QUICK)),
  );
  expect(Buffer.from(encodeModel(withArtefacts)).equals(encodeModel(plain))).toBe(true);
});

test("a threshold found on legitimate URLs flags the share asked for, counting those that a rule flags", async () => {
  const model = await loadModel(join(ROOT, "models/phishing.weir"));
  const alarming = Array.from({ length: 6 }, (_, at) => `paypal.com.account-verify-${at}.example/signin/index.php`);
  const urls = [...alarming, "paypa1.example", ...Array.from({ length: 93 }, (_, at) => `wikipedia.org/wiki/${at}`)];
  const flaggedAt = async (rate) => {
    const judge = await openPhishJudge(await raisePhishThreshold(model, await findPhishThreshold(model, urls, rate)));
    return judge.judge(urls).filter(({ verdict }) => verdict === "phishing").length;
  };
  expect([await flaggedAt(0.01), await flaggedAt(0.07)]).toEqual([1, 7]);
  expect(await raisePhishThreshold(model, 1)).toBe(model);
});

test("a model trained with pages lets the page decide", async () => {
  writeFileSync(scratch("kit.html"), '<form action="https://drop.example/"><input type=password></form>');
  writeFileSync(scratch("shop.html"), '<a href="/bowls">Bowls</a>');
  const rows = labelledUrls(200, 1).map(
    (row, at) => `https://site${at}.example/,${row.phishing ? "kit" : "shop"}.html,${labelOf(row)}`,
  );
  const table = writeTable("pages.csv", "url,html,label", rows);
  expect(weir(["train", table, "-o", scratch("pages.weir"), "--learner", "boosting"]).status).toBe(0);
  const judge = await openPhishJudge(scratch("pages.weir"));
  const verdictWith = async (page) =>
    (await judge.judgePage("https://site777.example/", readFileSync(scratch(page), "utf8"))).verdict;
  expect([await verdictWith("kit.html"), await verdictWith("shop.html")]).toEqual(["phishing", "legitimate"]);
});

test.each([
  ["too few sites", "url,label", ["a.example,0", "b.example,1"], "needs at least 10 of each kind"],
  ["unclear labels", "url,label", ["a.example,x", "b.example,y"], "with --normal"],
  [
    "a page outside its folder",
    "url,html,label",
    ["a.example,../a.html,0", "b.example,,1"],
    "outside the table's folder",
  ],
])("a table with %s is refused", (_, header, rows, message) => {
  const run = weir(["train", writeTable("bad.csv", header, rows), "-o", scratch("bad.weir")]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test("a model of something else is refused", () => {
  weir([
    "train",
    writeTable("flows.csv", "bytes,label", ["1,normal", "2,normal", "8,attack", "9,attack"]),
    "-o",
    scratch("flows.weir"),
  ]);
  const run = weir(["phish", "--model", scratch("flows.weir"), "a.example"]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("flows.weir cannot judge URLs") });
});
