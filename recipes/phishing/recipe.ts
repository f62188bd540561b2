import { fitPhishModel, type Model, type PhishFitOptions, Random } from "weir-ids";
import type { ListedUrl, Names } from "./lists.ts";
import { asMadeUp, madeUpUrls, popularUrls } from "./made-up.ts";
import { chineseUrls } from "./made-up-chinese.ts";
import { hostedUrls } from "./made-up-hosted.ts";
import { isBefore } from "./splits.ts";

export const SEED = 1;
/** Chosen on validation rows, which `npm run evaluate:phishing -- --odds N` scores at any threshold. */
export const THRESHOLD_ODDS = 35;
const MOST_PER_SITE = 2;
/** Undated phishing is years old, and teaches that any sign-in page is suspect. */
const UNDATED_SHARE = 0.3;
/** Dated phishing is half as likely to be kept for each such time that it is older than the newest. */
const HALF_LIFE_MS = 365 * 86_400_000;
/** With this many rows, two folds teach the second level as well as five do. */
const STACK = {
  folds: 2,
  base: [
    "forest(trees=6 depth=12 min-leaf=20)",
    "extra-trees(trees=6 depth=12 min-leaf=20)",
    "boosting(form=xgboost rounds=120 depth=6 rate=0.12 sample=0.15 min-leaf=30 l2=10)",
    "boosting(form=lightgbm rounds=120 leaves=64 rate=0.12 min-leaf=30 features=0.5 l2=10)",
  ].join(","),
  final: "boosting(form=classic rounds=60 depth=3 rate=0.15)",
};

/** What a model must not see, so that it can be tested on it. */
export interface Withheld {
  /** These lists go, and so do their legitimate sites from all other lists. */
  readonly lists?: readonly string[];
  /** Phishing that was first seen on this day or later. */
  readonly from?: Date;
}

export function allowed(listed: readonly ListedUrl[], { lists = [], from }: Withheld): ListedUrl[] {
  const sites = new Set(listed.filter((url) => !url.phishing && lists.includes(url.list)).map(({ site }) => site));
  return listed.filter((url) => !lists.includes(url.list) && isBefore(url, from) && !sites.has(url.site));
}

/** Drops repeats, URLs that the lists disagree on, and all but a few of each site's URLs. */
export function thin(listed: readonly ListedUrl[], random: Random): ListedUrl[] {
  const phishing = new Set(listed.filter((url) => url.phishing).map(({ key }) => key));
  const disputed = new Set(listed.filter((url) => !url.phishing && phishing.has(url.key)).map(({ key }) => key));
  const taken = new Map<string, number>();
  return random.shuffle([...new Map(listed.map((url) => [url.key, url])).values()]).filter((url) => {
    const site = `${url.phishing} ${url.site}`;
    taken.set(site, (taken.get(site) ?? 0) + 1);
    return !disputed.has(url.key) && (taken.get(site) ?? 0) <= MOST_PER_SITE;
  });
}

/** Every legitimate URL, and a sample of the phishing that favours the latest. */
export function favourRecent(listed: readonly ListedUrl[], random: Random): ListedUrl[] {
  const newest = listed.reduce((latest, { firstSeen }) => Math.max(latest, Number(firstSeen ?? 0)), 0);
  const shareOf = ({ firstSeen }: ListedUrl): number =>
    firstSeen ? 0.5 ** ((newest - Number(firstSeen)) / HALF_LIFE_MS) : UNDATED_SHARE;
  return listed.filter((url) => !url.phishing || random.float() < shareOf(url));
}

export const sourcesOf = (listed: readonly ListedUrl[]): string[] =>
  [...new Set(listed.map(({ list }) => list))].sort();

/** The model of whole URLs. */
export function fitUrlModel(listed: readonly ListedUrl[], names: Names, options: PhishFitOptions = {}): Promise<Model> {
  const random = new Random(SEED);
  const real = thin(favourRecent(listed, random), random);
  const [legitimate, phishing] = [real.filter((url) => !url.phishing), real.filter((url) => url.phishing)];
  const madeUp = [
    ...madeUpUrls(legitimate, random),
    ...hostedUrls(legitimate, phishing, random),
    ...chineseUrls(legitimate, phishing, random),
  ];
  return fitPhishModel([...real, ...madeUp.map(asMadeUp), ...popularUrls(names.unlisted, random)], {
    select: "none",
    settings: STACK,
    seed: SEED,
    sources: sourcesOf(real),
    popularNames: names.popular,
    thresholdOdds: THRESHOLD_ODDS,
    ...options,
  });
}
