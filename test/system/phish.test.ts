import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { testOnList } from "../../recipes/phishing/held-out.ts";
import { jsonLines, shared, weir } from "../support/weir.ts";

const LISTS = shared("data/tables/phishing-urls");

// The aim for false alarms is 1%. PhishDataset misses it, as the model card says; its limit only stops that worsening.
test.each([
  ["Hannousse", 0.01],
  ["PhishDataset", 0.04],
])("the recipe, trained without %s and its domains, finds its phishing", async (name, mostFalseAlarms) => {
  const result = await testOnList(LISTS, name);
  expect(result.auc).toBeGreaterThanOrEqual(0.95);
  expect(result.foundAtOnePercent).toBeGreaterThanOrEqual(0.5);
  expect(result.falseAlarms).toBeLessThanOrEqual(mostFalseAlarms);
});

test("real saved pages raise warnings and leave the score alone", () => {
  const folder = shared("data/tables/phishing-html/phishing");
  const judge = (...flags) => jsonLines(weir(["phish", "https://site.example/", "--json", ...flags]).stdout)[0];
  const { score } = judge();
  const verdicts = readdirSync(folder).map((name) => judge("--html", `${folder}/${name}`));
  expect(verdicts.map((verdict) => verdict.score)).toEqual(verdicts.map(() => score));
  expect(verdicts.flatMap(({ warnings }) => warnings).join("\n")).toContain("password field");
});
