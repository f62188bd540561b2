import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { decodeModel, openPhishJudge } from "weir-ids";

const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

test("a model trained by 0.1.0 keeps its verdicts and scores, though the word lists have grown", async () => {
  const judge = await openPhishJudge(await decodeModel(gunzipSync(fixture("first-release.weir.gz"))));
  const before = `${fixture("first-release.tsv")}`
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  expect(before).toHaveLength(300);
  expect(judge.judge(before.map(([url]) => url))).toMatchObject(
    before.map(([url, verdict, score]) => ({ url, verdict, score: expect.closeTo(Number(score), 5) })),
  );
});
