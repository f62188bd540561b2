import { openPhishJudge, type PhishJudge, Ranking } from "weir-ids";
import { LIST_NAMES, type ListedUrl, type ListName, readList } from "./lists.ts";
import { trainOnLists } from "./recipe.ts";

const DEEP_LINK_CHARACTERS = 75;

export function scoreList(judge: PhishJudge, listed: readonly ListedUrl[]) {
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
    deepLinkFalseAlarms: flaggedAmong(({ phishing, url }) => !phishing && url.length > DEEP_LINK_CHARACTERS),
  };
}

/** Runs the recipe without one list and without its registrable domains, and scores that list. */
export async function testOnList(folder: string, name: ListName) {
  const listed = await readList(folder, name);
  const withheld = new Set(listed.map(({ registrableDomain }) => registrableDomain));
  const model = await trainOnLists(
    folder,
    LIST_NAMES.filter((other) => other !== name),
    withheld,
  );
  return { list: name, trainedOn: model.provenance.rows, ...scoreList(await openPhishJudge(model), listed) };
}
