import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { testOnList } from "../../recipes/phishing/held-out.ts";
import { Recipe } from "../../recipes/phishing/recipe.ts";
import { jsonLines, shared, weir } from "../support/weir.ts";

const recipe = new Recipe(shared("data/tables/phishing-urls"));

const results = new Map();
function heldOut(name) {
  if (!results.has(name)) results.set(name, testOnList(recipe, name));
  return results.get(name);
}

test.each(["Hannousse", "PhishDataset"])("trained without %s and its domains, it finds its phishing", async (name) => {
  const { auc, foundAtOnePercent, found } = await heldOut(name);
  expect(auc).toBeGreaterThanOrEqual(0.95);
  expect(foundAtOnePercent).toBeGreaterThanOrEqual(0.5);
  // A threshold above every score would raise no false alarms either.
  expect(found).toBeGreaterThanOrEqual(1 / 3);
});

test("on Hannousse, the threshold meets the target of 1% false alarms, on long links too", async () => {
  const { falseAlarms, deepLinkFalseAlarms } = await heldOut("Hannousse");
  expect(falseAlarms).toBeLessThanOrEqual(0.01);
  expect(deepLinkFalseAlarms).toBeLessThanOrEqual(0.01);
});

test("on PhishDataset, the threshold MISSES the 1% target; looser limits only stop that worsening", async () => {
  const { falseAlarms, deepLinkFalseAlarms } = await heldOut("PhishDataset");
  expect(falseAlarms).toBeLessThanOrEqual(0.015);
  expect(deepLinkFalseAlarms).toBeLessThanOrEqual(0.035);
});

test("real saved pages raise warnings and leave the score alone", () => {
  const folder = shared("data/tables/phishing-html/phishing");
  const judge = (...flags) => jsonLines(weir(["phish", "https://site.example/", "--json", ...flags]).stdout)[0];
  const { score } = judge();
  const verdicts = readdirSync(folder).map((name) => judge("--html", `${folder}/${name}`));
  expect(verdicts.map((verdict) => verdict.score)).toEqual(verdicts.map(() => score));
  expect(verdicts.flatMap(({ warnings }) => warnings).join("\n")).toContain("password field");
});
