import { fitPhishModel, type Model, type PhishFitOptions, Random } from "weir-ids";
import type { ListedUrl, Names } from "./lists.ts";
import { asMadeUp } from "./made-up.ts";
import { chineseUrls } from "./made-up-chinese.ts";
import { hostedUrls } from "./made-up-hosted.ts";
import { favourRecent, SEED, sourcesOf, thin } from "./recipe.ts";
import { oneAHost, startOf } from "./splits.ts";

/** `npm run evaluate:phishing -- hosts` checks it on validation rows. */
const HOST_THRESHOLD_ODDS = 700;
/** So strict a threshold does not carry over to another fit, so the shipped model is the one that it was found on. */
export const HOST_WITHHELD = {
  lists: ["hacker-news", "two-factor-directory", "weekly-links"],
  from: startOf("phishing-database", "validation"),
};
const TREES: PhishFitOptions = {
  learner: "boosting",
  select: "none",
  settings: { rounds: 300, leaves: 64, "min-leaf": 40, rate: 0.06, sample: 0.2, features: 0.5, l2: 10 },
};

/** Undated phishing is years old, and mostly lies deep in a broken-into site, whose name says nothing. */
const tellsOfItsHost = ({ phishing, firstSeen }: ListedUrl): boolean => !phishing || firstSeen !== undefined;

/**
 * The model of host names alone. Most names on a network belong to machines, not to pages, so the names that resolvers
 * saw are learned too, as if nobody knew them to be popular.
 */
export function fitHostModel(listed: readonly ListedUrl[], names: Names): Promise<Model> {
  const random = new Random(SEED);
  const real = thin(oneAHost(favourRecent(listed.filter(tellsOfItsHost), random)), random);
  const [legitimate, phishing] = [real.filter((url) => !url.phishing), real.filter((url) => url.phishing)];
  const madeUp = [...hostedUrls(legitimate, phishing, random), ...chineseUrls(legitimate, phishing, random)];
  const hosts = real.map((url) => ({ ...url, url: url.host }));
  const resolved = [...new Set(names.popular.flat())];
  return fitPhishModel([...hosts, ...[...madeUp.map((url) => url.split("/")[0]), ...resolved].map(asMadeUp)], {
    ...TREES,
    seed: SEED,
    sources: sourcesOf(real),
    popularNames: names.popular,
    thresholdOdds: HOST_THRESHOLD_ODDS,
  });
}
