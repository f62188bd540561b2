import { openPhishJudge, type PhishJudge, Ranking } from "weir-ids";
import { isDeepLink, type ListedUrl, type ListName, readList } from "./lists.ts";
import type { Recipe } from "./recipe.ts";

function scoreList(judge: PhishJudge, listed: readonly ListedUrl[]) {
  const verdicts = judge.judge(listed.map(({ url }) => url));
  const ranking = new Ranking(
    verdicts.map(({ score }) => score ?? 0),
    (row) => listed[row].phishing,
  );
  const flaggedAmong = (test: (url: ListedUrl) => boolean): number => {
    const among = verdicts.filter((_, row) => test(listed[row]));
    return among.filter(({ verdict }) => verdict === "phishing").length / among.length;
  };
  return {
    urls: listed.length,
    auc: ranking.rocArea,
    foundAtOnePercent: ranking.atFalseAlarmRate(0.01).recall,
    found: flaggedAmong(({ phishing }) => phishing),
    falseAlarms: flaggedAmong(({ phishing }) => !phishing),
    deepLinkFalseAlarms: flaggedAmong(({ phishing, url }) => !phishing && isDeepLink(url)),
  };
}

/** Runs the recipe without one list and without its registrable domains, and scores that list. */
export async function testOnList(recipe: Recipe, name: ListName) {
  const model = await recipe.model([name]);
  const scores = scoreList(await openPhishJudge(model), await readList(recipe.folder, name));
  return { list: name, trainedOn: model.provenance.rows, ...scores };
}
