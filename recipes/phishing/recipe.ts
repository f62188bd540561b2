import { findPhishThreshold, fitPhishModel, identifyUrls, type Model, Random, raisePhishThreshold } from "weir-ids";
import { isDeepLink, LIST_NAMES, type ListedUrl, type ListName, readList } from "./lists.ts";
import { madeUpUrls } from "./made-up.ts";

const SEED = 1;
const MOST_PER_SITE = 3;
/** The most false alarms allowed on new sites of the training lists, and on a list that a model never saw. */
const [KNOWN_SOURCE_RATE, NEW_SOURCE_RATE] = [0.002, 0.01];
/** PhiUSIIL's legitimate URLs are all home pages. */
const LISTS_WITH_DEEP_LINKS = LIST_NAMES.filter((name) => name !== "PhiUSIIL");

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

/** The bundled model's recipe. It can run without some lists, and then uses no URL under their registrable domains. */
export class Recipe {
  private readonly fitted = new Map<string, Promise<Model>>();

  constructor(readonly folder: string) {}

  /**
   * A new source raises far more false alarms than new sites of a known one. So each training list in turn is left out
   * of a further model and plays the new source, and the strictest threshold that any of them needs is kept.
   */
  async model(without: readonly ListName[] = []): Promise<Model> {
    const others = LISTS_WITH_DEEP_LINKS.filter((name) => !without.includes(name));
    const [model, ...thresholds] = await Promise.all([
      this.fitOnce(without),
      ...others.map((name) => this.thresholdFor(name, without)),
    ]);
    return raisePhishThreshold(model, Math.max(...thresholds));
  }

  private async thresholdFor(name: ListName, without: readonly ListName[]): Promise<number> {
    const [model, withheld] = await Promise.all([this.fitOnce([...without, name]), this.domainsOf(without)]);
    const legitimate = (await readList(this.folder, name))
      .filter(({ phishing, registrableDomain }) => !phishing && !withheld.has(registrableDomain))
      .map(({ url }) => url);
    const groups = [legitimate, legitimate.filter(isDeepLink)];
    return Math.max(...(await Promise.all(groups.map((urls) => findPhishThreshold(model, urls, NEW_SOURCE_RATE)))));
  }

  private async domainsOf(names: readonly ListName[]): Promise<Set<string>> {
    return new Set((await this.read(names)).map(({ registrableDomain }) => registrableDomain));
  }

  private async read(names: readonly ListName[]): Promise<ListedUrl[]> {
    return (await Promise.all(names.map((name) => readList(this.folder, name)))).flat();
  }

  private fitOnce(without: readonly ListName[]): Promise<Model> {
    const key = without.toSorted().join();
    const model = this.fitted.get(key) ?? this.fit(without);
    this.fitted.set(key, model);
    return model;
  }

  private async fit(without: readonly ListName[]): Promise<Model> {
    const random = new Random(SEED);
    const sources = LIST_NAMES.filter((name) => !without.includes(name));
    const withheld = await this.domainsOf(without);
    const listed = thin(
      (await this.read(sources)).filter((url) => !withheld.has(url.registrableDomain)),
      random,
    );
    const madeUp = madeUpUrls(listed, random);
    const identities = await identifyUrls(madeUp.map(({ url }) => url));
    const allowed = madeUp.filter((_, at) => !withheld.has(identities[at]?.registrableDomain ?? ""));
    return fitPhishModel([...listed, ...allowed], { seed: SEED, falseAlarmRate: KNOWN_SOURCE_RATE, sources });
  }
}
