import { fitPhishModel, identifyUrls, type Model, type PhishFitOptions, Random } from "weir-ids";
import { type ListedUrl, type ListName, readList } from "./lists.ts";
import { madeUpUrls } from "./made-up.ts";

const SEED = 1;
const MOST_PER_SITE = 3;
/** Well under the 1% that is promised, since a new source raises more false alarms than new sites of a known one. */
const FALSE_ALARM_RATE = 0.002;

/** Drops repeats, URLs that the lists disagree on, and all but a few of each site's URLs. */
function thin(listed: ListedUrl[], random: Random): ListedUrl[] {
  const phishing = new Set(listed.filter((url) => url.phishing).map(({ key }) => key));
  const disputed = new Set(listed.filter((url) => !url.phishing && phishing.has(url.key)).map(({ key }) => key));
  const taken = new Map<string, number>();
  return random.shuffle([...new Map(listed.map((url) => [url.key, url])).values()]).filter((url) => {
    const site = `${url.phishing} ${url.site}`;
    taken.set(site, (taken.get(site) ?? 0) + 1);
    return !disputed.has(url.key) && (taken.get(site) ?? 0) <= MOST_PER_SITE;
  });
}

/** The bundled model's whole recipe, on the given lists less any URL under the `withheld` registrable domains. */
export async function trainOnLists(
  folder: string,
  names: readonly ListName[],
  withheld: ReadonlySet<string> = new Set(),
  options: PhishFitOptions = {},
): Promise<Model> {
  const random = new Random(SEED);
  const lists = await Promise.all(names.map((name) => readList(folder, name)));
  const listed = thin(
    lists.flat().filter((url) => !withheld.has(url.registrableDomain)),
    random,
  );
  const madeUp = madeUpUrls(listed, random);
  const identities = await identifyUrls(madeUp.map(({ url }) => url));
  const allowed = madeUp.filter((_, at) => !withheld.has(identities[at]?.registrableDomain ?? ""));
  return fitPhishModel([...listed, ...allowed], {
    seed: SEED,
    falseAlarmRate: FALSE_ALARM_RATE,
    sources: names,
    ...options,
  });
}
